import numpy as np
import pytest
from numba import cuda
from numba.extending import register_jitable

from lanes import Cases

case = Cases()


class Overdrawn(ValueError):
    pass


@register_jitable
def risky(lane):
    held = [np.ones(3), np.ones(lane)]
    if lane % 4 == 1:
        raise KeyError("one")
    if lane % 4 == 2:
        raise Overdrawn(f"by {lane}")
    return held[lane % 4]


@case
def handler_sees_what_was_done(lane):
    log, kept = [0], np.zeros(1)
    try:
        log.append(1)
        kept = np.ones(2)
        kept = risky(lane) + np.arange(3.0)
        log.append(2)
    except Exception:
        log.append(3)
    else:
        log.append(4)
    finally:
        log.append(5)
    return log, kept


@case
def by_class(lane):
    try:
        try:
            return len(risky(lane))
        except ValueError:
            return -1
    except (ZeroDivisionError, KeyError):
        return -2
    except LookupError:
        return -3


@case
def in_a_loop(lane):
    table, total = {1: "a", 3: "bc"}, ""
    for key in [x % 5 for x in range(lane)]:
        try:
            total += table[key] + str(key)
        except:  # noqa: E722
            total += "?"
            continue
        total += ","
    return total


@case
def raised_in_place(lane):
    text = "x" * lane
    try:
        if lane % 3 == 0:
            raise ValueError(text)
        first, second = text.split("x")
        if lane < 2:
            raise AssertionError
    except AssertionError:
        return text + "!"
    except Exception:
        return text + "?"
    return first + second


@case
def in_a_comprehension(lane):
    try:
        sizes = [len(risky(4 * x + (x == 5))) for x in range(lane)]
    except KeyError:
        sizes = [-1]
    return sizes


@case
def in_a_closure(lane):
    def halve(n):
        rows = [np.ones(n)]
        if n % 2:
            raise ValueError("odd")
        while len(rows) < n:
            rows.append(risky(0) * rows[4 if n == 6 else 0][0])
        return len(rows) // 2

    try:
        return halve(lane)
    except Exception:
        return -1


@case
def in_a_handler(lane):
    try:
        try:
            risky(lane)
        except KeyError:
            return len(risky(lane + 1))
        finally:
            lane += 10
    except Overdrawn:
        return -lane
    except IndexError:
        return 0
    return lane


@case
def library_errors(lane):
    m = np.ones((2, 2)) + np.eye(2) * (lane % 2)
    try:
        return np.linalg.solve(m, np.ones(2) + np.ones(2 + lane // 4)).sum()
    except np.linalg.LinAlgError:
        return -1.0
    except ValueError:
        return -2.0


@case
def leaving_a_loop(lane):
    log = [0]
    for key in range(4):
        try:
            try:
                if key == lane:
                    break
                if key + 4 == lane:
                    return log
                log.append(len(risky(key)))
            except KeyError:
                log.append(-1)
                raise ValueError("again")  # noqa: B904
            finally:
                log.append(-2)
        except ValueError:
            continue
        log.append(-3)
    return log


@register_jitable
def rows(sizes):
    held = np.ones(2)
    for size in sizes:
        yield risky(size) * held[0]


@case
def leaving_a_generator(lane):
    total = 0.0
    for _ in range(2):
        for row in rows([0] * lane):
            total += row.sum()
            if total > 7:
                break
    return total


@case
def in_the_next_item(lane):
    log = [0]
    for _ in range(2):
        try:
            for row in rows([0, 4, lane, 8]):
                log.append(len(row))
            else:
                log.append(-1)
        except KeyError:
            log.append(-2)
        except (Overdrawn, IndexError):
            log.append(-3)
        finally:
            log.append(-4)
    return log


@case
def in_the_next_item_of_an_inner_loop(lane):
    log = [0]
    try:
        for first in range(3):
            try:
                log += [len(row) for row in rows([0, first * lane])]
            except KeyError:
                log.append(-1)
    except Exception:
        log.append(-2)
    return log


@case
def a_generator_that_raised_has_ended(lane):
    log, source = [0], rows([lane, 0, lane // 2, 0])
    for _ in range(2):
        try:
            for row in source:
                log.append(len(row))
        except Exception:
            log.append(-1)
    return log


@case
def leaving_a_generator_inside_try(lane):
    try:
        for row in rows([0, 0]) if lane < 4 else rows([4, 4, 4]):
            if lane % 4 == 0:
                break
            risky(lane + len(row))
    except Exception:
        return -1
    return 0


@case
def in_a_dict_that_grows_under_its_loop(lane):
    table = {0: "a", 1: "b"}
    try:
        for key in table:
            table[key + lane] = "c" * lane
    except RuntimeError:
        return -len(table)
    return len(table)


@case
def in_the_truth_of_an_array(lane):
    log, flags = [0], np.arange(1 + lane % 2) + lane // 4
    try:
        log.append(1 if flags else 2)
    except ValueError:
        log.append(-1)
    try:
        if not flags:
            log.append(3)
    except ValueError:
        log.append(-2)
    try:
        while flags:
            flags = flags - 1
    except ValueError:
        log.append(-3)
    try:
        flags = (flags and flags + 1) or flags + 2
    except ValueError:
        log.append(-4)
    return log, flags


@case
def literals(lane):
    table, pair, kept = {0: 1, 1: 2, 2: 3}, (lane, 2), [0]
    try:
        matrix = np.array([[1, 2, 3], [4, 5, lane]])
        kept = [table[lane // 2], *kept, table[lane], *pair]
        longer = (table[lane + 1], *pair)
        return kept, matrix.sum() + max(lane, *longer)
    except KeyError:
        return kept, -1


@case
def a_store_inside_a_literal(lane):
    table, found, rest = {0: 1, 1: 2}, -1, [7]
    try:
        rest = [(found := table[lane]), *rest]
    except KeyError:
        rest.append(-1)
    return found, rest


@case
def only_to_see_whether_it_raises(lane):
    def twice(n):
        return 2 * n

    table, log = {0: 1, 3: 2}, [twice(x) for x in range(2)]
    try:
        table[lane]
    except KeyError:
        log.append(-1)
    try:
        int("12x"[: 1 + lane % 3])
    except ValueError:
        log.append(-2)
    try:
        np.ones(2) + np.ones(lane)
    except ValueError:
        log.append(-3)
    try:
        _, _ = log[:lane]
    except ValueError:
        log.append(-4)
    return log


@case.each
def test_caught(machine, function):
    machine.check(function)


def test_an_exception_that_no_handler_wants_goes_on(machine):
    def function(lane):
        held = np.ones(2)
        try:
            return risky(lane)
        except KeyError:
            return held

    machine.check(function, raises=True)


def test_an_exception_in_the_next_item_goes_on_after_finally(machine):
    def function(lane):
        log = [0]
        try:
            for row in rows([0, lane]):
                log.append(len(row))
        finally:
            log.append(-1)
        return log

    machine.check(function, raises=True)


@pytest.mark.gpu
@pytest.mark.parametrize(
    ("lane", "error", "message"),
    [(0, KeyError, "no such key"), (1, IndexError, "empty list"), (2, Overdrawn, "risky")],
)
def test_debug_reports_what_a_callee_raised(clean, lane, error, message):
    @cuda.jit(debug=True, opt=False)
    def kernel(lane, out):
        try:
            out[0] = {1: 2, 2: 3}[lane] + [1][: lane - 1].pop() + len(risky(lane))
        finally:
            out[1] = 7

    out = cuda.to_device(np.zeros(2))
    with pytest.raises(error, match=message):
        kernel[1, 1](lane, out)
    assert list(out.copy_to_host()) == [0, 7]

import unicodedata

import numpy as np
from numba.extending import register_jitable

from lanes import Cases

TEXTS = (
    "",
    " \t\u2003",
    "The quick, brown fox\njumps,over",
    "  Straße İstanbul ǅ ﬁn  ",
    "ΟΔΥΣΣΕΥΣ ΑΣ, σας",
    "١٢٣²½",
    "a😀b,𐐀𐐨\r\nb",
    "x_1",
)
case = Cases()


@case
def searching(lane):
    s = TEXTS[lane]
    found = s.find("b"), s.rfind("b"), s.count(","), s.find(" ", 4, 20), "ß" in s, s < "a", len(s)
    return found, s.startswith(("T", "a")), s.endswith("b"), s.partition(","), s.rpartition(" ")


@case
def slices_of_wider_strings(lane):
    s, comma = TEXTS[lane], "😀,"[1:]
    parts = s.partition(comma), s.rpartition(comma), s.split(comma), s.rsplit(comma), comma in s
    return parts, s[:1].isascii(), (s + "€")[:-1] == s, s.count(comma), TEXTS.index(s)


@case
def nothing_outside_a_string_is_read(lane):
    # What lies before a block is no character, so numba-cuda's slice would raise.
    s = "😀a" * (lane + 1)
    return s[-99::-1], s[:0][::-1], s[99:], s.rfind("b"), s.find("ab"), s[:0].rsplit(",")


@case
def splitting(lane):
    s = TEXTS[lane]
    return s.split(), s.split(",", 1), s.rsplit(" ", 2), s.splitlines(), "€".join(s.split(" "))


@case
def editing(lane):
    s = TEXTS[lane]
    stripped = s.strip(), s.lstrip(), s.rstrip("bς "), s.replace("b", "😀😀")
    return stripped, s.center(9, "é"), s.ljust(7), s.rjust(7), s.zfill(6), s.expandtabs(3)


@case
def replacing_with_an_optional_count(lane):
    return TEXTS[lane].replace(" ", "_", {lane: lane}.get(lane))


@case
def cases(lane):
    s = TEXTS[lane]
    return s.upper(), s.lower(), s.title(), s.capitalize(), s.swapcase(), s.casefold()


@case
def building(lane):
    s, built = TEXTS[lane], ""
    for at, character in enumerate(s):
        built += chr(ord(character) + 1) * (at % 3)
    built *= 2
    return built, s[::-2], s[1:4], lane * s[:2], s * -1, f"{lane}: {s}, {-lane * 10**17} {lane > 2}"


@case
def integers(lane):
    n = (-(2**63), 2**63 - 1, 0, -7, 10, 999, 1000, 12345678901)[lane]
    return (
        str(n),
        int(str(n)),
        int(" +1_0\n"),
        int("١٢"),
        str(np.uint8(n & 255)),
        str(np.uint64(lane) - np.uint64(1)) > "",
    )


@case.each
def test_strings(machine, function):
    machine.check(function)


def test_replacing(machine):
    def function(lane):
        s = (TEXTS + ("aaaaa",))[lane % 9]
        old = ("", "b", " ", ", ", "aa", "😀,"[1:], "Σ", s, s + "x")[lane // 9 % 9]
        new = ("", "é", "<😀>")[lane // 81 % 3]
        result = s.replace(old, new, (-2, 0, 1, 2, len(s), 99)[lane // 243])
        return result, result.isascii(), result == s.replace(old, new)

    machine.check(function, lanes=243 * 6)


def test_bad_integers_raise(machine):
    def function(lane):
        return int(("", "-", "1 2", "1__2", "_1", "1_", "1.0", "7")[lane])

    machine.check(function, raises=True)


@register_jitable
def properties(s):
    flags = s.isalpha(), s.isalnum(), s.isdigit(), s.isdecimal(), s.isnumeric(), s.isspace()
    more = s.isupper(), s.islower(), s.istitle(), s.isprintable(), s.isidentifier(), s.isascii()
    total = 0
    for flag in np.array(flags + more):
        total = 2 * total + flag
    for mapped in s.upper() + s.lower() + s.title() + s.casefold():
        total = (total * 31 + ord(mapped)) % 2**31
    return total


def test_every_script(machine):
    """Those characters that Unicode has left alone since 3.2, whichever release each side has."""
    old = unicodedata.ucd_3_2_0
    points = [
        point
        for point in (*range(0x530), *range(0x1E00, 0x2C00, 3), *range(0x530, 0x110000, 251))
        if all(
            old.category(c) == unicodedata.category(c) != "Cn"
            for c in chr(point) + chr(point).upper()
        )
    ]
    points = np.array(points[: len(points) // 8 * 8]).reshape(8, -1)

    def function(lane, points):
        return [properties(chr(point)) for point in points[lane]]

    machine.check(function, points)


def test_arrays_of_strings(machine):
    def function(lane, words):
        counts, seen = {}, set()
        for at in range(lane + 1):
            word = str(words[at % len(words)]).lower()
            counts[word] = counts.get(word, 0) + 1
            seen.add(words[at % len(words)])
        return counts, seen, words[0] in counts, words[1] == "é€"

    machine.check(function, np.array(["Ab", "é€", "aB", ""], "U12"))


EDGES = (
    0.0,
    -0.0,
    np.inf,
    np.nan,
    5e-324,
    2.0**-44,
    1e23,
    1e16,
    9.995,
    0.5,
    2.5,
    1e-5,
    999.9999,
    0.1,
)


def doubles():
    rng = np.random.default_rng(6)
    values = rng.normal(size=(8, 24)) * 10.0 ** rng.integers(-6, 8, (8, 24))
    values[0, : len(EDGES)], values[1] = EDGES, rng.integers(0, 2**63, 24).view(np.float64)
    values[2], values[3] = 2.0 ** rng.integers(-1074, 1023, 24), values[3].round(2)
    return values


def test_floats_as_text(machine):
    def function(lane, values):
        return [str(float(x)) + f" {x:.2f} {x:.0f} {x:+12.3e} {x:g}" for x in values[lane]]

    machine.check(function, doubles(), words=20000)


def test_format_specifications(machine):
    def function(lane, values):
        n, s, x = (lane - 3) * 977, TEXTS[lane], values[4, lane]
        return f"{n:06d}|{n:<+7}|{n:x}|{s:é^9.4}|{s!s:>5}|{x:09.1%}|{x:.3}|{n:.1f}|{n!r}"

    machine.check(function, doubles())

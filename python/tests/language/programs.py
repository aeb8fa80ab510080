"""Whole programs, written for `@njit`. Each one named in PROGRAMS takes a seed."""

import heapq
import math
from collections import namedtuple
from functools import reduce

import numba
import numpy as np
from numba import njit, prange, types
from numba.typed import Dict, List

PROGRAMS = []
TEXT = """It was the best of times, it was the worst of times; it was the age of wisdom,
it was the age of foolishness. Über den Wolken muß die Freiheit wohl grenzenlos sein!"""
WORDS = ("listen", "silent", "enlist", "google", "gogole", "cat", "act", "tac", "dog", "naïve")
MOVES = ((0, 1), (1, 0), (0, -1), (-1, 0))
INTEGERS = types.ListType(types.int64)
CELL = types.UniTuple(types.int64, 2)
WEIGHTS = np.array([0.25, 0.5, 0.25])
Fit = namedtuple("Fit", "coefficients residual steps")


def program(function):
    PROGRAMS.append(function.__name__)
    return njit(function)


@njit
def noise(seed, count):
    state, out = (seed * 7919 + 12345) % 2147483647, np.empty(count)
    for i in range(count):
        state = state * 48271 % 2147483647
        out[i] = state / 2147483647
    return out


@njit(cache=False, fastmath=False)
def edges(seed, nodes, count):
    ends = (noise(seed, 2 * count) * nodes).astype(np.int32).reshape(count, 2)
    return ends[ends[:, 0] != ends[:, 1]]


@njit
def adjacency(pairs, nodes):
    neighbours = [[np.int64(x) for x in range(0)] for _ in range(nodes)]
    for u, v in pairs:
        neighbours[u].append(v)
        neighbours[v].append(u)
    return neighbours


# Graphs


@program
def shortest_paths(seed):
    nodes = 8 + 2 * seed
    pairs = edges(seed, nodes, 3 * nodes)
    weights = noise(seed + 1, len(pairs))
    order = np.argsort(pairs[:, 0], kind="mergesort")
    starts = np.searchsorted(pairs[order, 0], np.arange(nodes + 1))
    distance, previous, done = np.full(nodes, np.inf), {0: -1}, set()
    distance[0] = 0.0
    heap = [(0.0, 0)]
    while heap:
        d, u = heapq.heappop(heap)
        if u in done:
            continue
        done.add(u)
        for edge in order[starts[u] : starts[u + 1]]:
            v = int(pairs[edge, 1])
            if d + weights[edge] < distance[v]:
                distance[v], previous[v] = d + weights[edge], u
                heapq.heappush(heap, (distance[v], v))
    path = [np.argmax(np.where(np.isfinite(distance), distance, -1.0))]
    while previous[path[-1]] != -1:
        path.append(previous[path[-1]])
    return distance, path[::-1]


@program
def a_star(seed):
    size = 5 + seed
    walls = noise(seed, size * size).reshape((size, size)) < 0.2
    start, goal = (0, 0), (size - 1, size - 1)
    cost = Dict.empty(key_type=CELL, value_type=types.int64)
    cost[start] = 0
    frontier = [(0, 0, start)]
    while len(frontier) > 0:
        _, g, (r, c) = heapq.heappop(frontier)
        if (r, c) == goal:
            return g, len(cost)
        for dr, dc in MOVES:
            cell = (r + dr, c + dc)
            if min(cell) < 0 or max(cell) >= size or walls[cell]:
                continue
            if g + 1 < cost.get(cell, 1 << 30):
                cost[cell] = g + 1
                estimate = abs(goal[0] - cell[0]) + abs(goal[1] - cell[1])
                heapq.heappush(frontier, (g + 1 + estimate, g + 1, cell))
    return -1, len(cost)


@program
def components_and_triangles(seed):
    nodes = 6 + 3 * seed
    neighbours = adjacency(edges(seed, nodes, nodes), nodes)
    label, sizes = -np.ones(nodes, dtype=np.int64), List.empty_list(numba.int64)
    for root in range(nodes):
        if label[root] < 0:
            queue = [root]
            label[root] = len(sizes)
            while queue:
                for v in neighbours[queue.pop(0)]:
                    if label[v] == -1:
                        label[v] = len(sizes)
                        queue.append(v)
            sizes.append(np.sum(label == len(sizes)))
    sets = [set(each) for each in neighbours]
    triangles = sum([len(sets[u] & sets[v]) for u in range(nodes) for v in sets[u]]) // 6
    return label, sorted(sizes, reverse=True), np.bincount(label), triangles


@program
def spanning_tree_and_order(seed):
    nodes = 5 + seed
    pairs, parent = edges(seed, nodes, 3 * nodes), list(range(nodes))

    def find(x):
        while parent[x] != x:
            parent[x] = parent[parent[x]]
            x = parent[x]
        return x

    weighted = [(w, int(u), int(v)) for w, (u, v) in zip(noise(seed, len(pairs)), pairs)]
    weighted.sort()
    total, successors = 0.0, Dict.empty(types.int64, INTEGERS)
    waiting = np.zeros(nodes, np.int32)
    for w, u, v in weighted:
        a, b = find(u), find(v)
        if a != b:
            parent[a] = b
            total += w
            if u not in successors:
                successors[u] = List.empty_list(types.int64)
            successors[u].append(v)
            waiting[v] += 1
    ready, order = list(np.flatnonzero(waiting == 0)), []
    while ready:
        order.append(ready.pop())
        if order[-1] in successors:
            for v in successors[order[-1]]:
                waiting[v] -= 1
                if not waiting[v]:
                    ready.append(v)
    return total, order, np.array([len(x) for x in successors.values()] + [0])


@njit
def walk(neighbours, u, seen, order):
    seen.add(u)
    for v in neighbours[u]:
        if v not in seen:
            walk(neighbours, v, seen, order)
    order.append(u)


@program
def depth_first(seed):
    nodes = 3 + seed
    seen, order = {-1}, [-1]
    walk(adjacency(edges(seed, nodes, nodes + 2), nodes), 0, seen, order)
    return order


@njit
def best_move(heap, memo):
    if heap == 0:
        return -1
    if heap not in memo:
        memo[heap] = max([-reply(heap - take, memo) for take in range(1, min(heap, 3) + 1)])
    return memo[heap]


@njit(fastmath=True)
def reply(heap, memo):
    return 1 if heap < 0 else best_move(heap, memo)


@program
def game_search(seed):
    memo = {0: -1}
    return best_move(seed, memo), reply(seed + 1, memo), memo


@program
def page_rank(seed):
    nodes = 4 + seed
    links = np.zeros((nodes, nodes))
    for u, v in edges(seed, nodes, 3 * nodes):
        links[v, u] = 1.0
    links[:, links.sum(axis=0) == 0] = 1.0
    links /= links.sum(axis=0)
    rank = np.full(nodes, 1.0 / nodes)
    for _ in range(200):
        rank, before = 0.15 / nodes + 0.85 * links @ rank, rank
        if np.abs(rank - before).max() < 1e-13:
            break
    return rank


# Fits


@njit(inline="always")
def model(p, x):
    return p[0] * np.exp(-p[1] * x) + p[2]


@program
def levenberg_marquardt(seed):
    x = np.linspace(0, 4, 12 + seed)
    y = model(np.array([2.0, 1.3, 0.5]), x) + 0.01 * (noise(seed, x.size) - 0.5)
    p, damping = np.ones(3), 1e-2
    for _ in range(25):
        r, decay = y - model(p, x), np.exp(-p[1] * x)
        jacobian = np.column_stack((decay, -p[0] * x * decay, np.ones_like(x)))
        normal = jacobian.T @ jacobian
        try:
            step = np.linalg.solve(normal + damping * np.diag(np.diag(normal)), jacobian.T.dot(r))
        except Exception:
            break
        if np.sum((y - model(p + step, x)) ** 2) < np.dot(r, r):
            p += step
            damping /= 3
        else:
            damping *= 4
    return Fit(np.round(p, 5), round(np.linalg.norm(y - model(p, x)), 6), len(x))


@program
def robust_polynomial(seed):
    x = np.sort(noise(seed, 15 + seed)) * 2 - 1
    y = 1 - 2 * x + 0.5 * x**2 + 0.05 * noise(seed + 9, len(x))
    y[::7] += 3.0
    design, weights = np.vander(x, 3), np.ones(len(x))
    for _ in range(5):
        weighted = design * weights.reshape(-1, 1)
        beta = np.linalg.inv(weighted.T @ design) @ (weighted.T @ y)
        residual = y - design @ beta
        scale = 1.4826 * np.median(np.abs(residual - np.median(residual)))
        weights = np.minimum(1.0, 1.345 * scale / np.maximum(np.abs(residual), 1e-12))
    low, high = np.percentile(residual, np.array([25.0, 75.0]))
    return beta, high - low, residual[weights == 1].std(), np.corrcoef(x, y)[0, 1]


@program
def k_means(seed):
    points = noise(seed, 2 * (20 + seed)).reshape(-1, 2)
    centres, labels = points[:3].copy(), np.zeros(len(points), dtype=np.intp)
    for _ in range(10):
        squares = ((points[:, np.newaxis, :] - centres[np.newaxis]) ** 2).sum(axis=2)
        new = np.argmin(squares, axis=1)
        if np.array_equal(new, labels):
            break
        labels = new
        for k in prange(3):
            members = points[labels == k]
            if members.shape[0] > 0:
                centres[k] = members.sum(axis=0) / len(members)
    return centres, labels


@program
def kalman_filter(seed):
    step, observe = np.array([[1.0, 0.1], [0.0, 1.0]]), np.array([[1.0, 0.0]])
    state, covariance, likelihood = np.zeros(2), np.eye(2), 0.0
    track = []
    for z in np.convolve(np.cumsum(noise(seed, 6 + seed)), WEIGHTS)[1:-1]:
        state, covariance = step @ state, step @ covariance @ step.T + 0.01 * np.identity(2)
        innovation, spread = z - observe @ state, observe @ covariance @ observe.T + 0.1
        gain = covariance @ observe.T @ np.linalg.inv(spread)
        state = state + gain @ innovation
        covariance -= np.outer(gain, observe @ covariance)
        likelihood -= 0.5 * (math.log(np.linalg.det(spread)) + innovation[0] ** 2 / spread[0, 0])
        track.append(state.copy())
    return track, np.linalg.cholesky(covariance), likelihood


@njit
def rosenbrock(p):
    return 100 * (p[1] - p[0] ** 2) ** 2 + (1 - p[0]) ** 2


@njit
def minimise(f, start, steps=40):
    simplex = [start + 0.5 * np.eye(3)[i, :2] for i in range(3)]
    for _ in range(steps):
        simplex = [simplex[i] for i in np.argsort(np.array([f(p) for p in simplex]))]
        centre = (simplex[0] + simplex[1]) / 2
        trial = centre + (centre - simplex[-1])
        if f(trial) < f(simplex[1]):
            simplex[-1] = trial
        else:
            simplex[1:] = [(simplex[0] + p) / 2 for p in simplex[1:]]
    return simplex[0]


@program
def simplex_search(seed):
    return minimise(rosenbrock, noise(seed, 2)), minimise(rosenbrock, np.zeros(2), steps=seed)


@program
def spectrum(seed):
    signal = (noise(seed, 8) * np.hanning(8)).astype(np.complex128)
    rows = signal.reshape((1, 8))
    while rows.shape[1] > 1:
        half = rows.shape[1] // 2
        twiddle = np.exp(-1j * np.pi * np.arange(len(rows)) / len(rows)).reshape(-1, 1)
        even, odd = rows[:, :half], twiddle * rows[:, half:]
        rows = np.vstack((even + odd, even - odd))
    power = np.abs(rows.ravel()) ** 2
    return power / power.sum(), np.histogram(power, bins=3)[0]


# Text


@njit
def tokens(text):
    cleaned = "".join([c if c.isalpha() else " " for c in text.lower()])
    return cleaned.split()


@program
def word_frequencies(seed):
    words = tokens(TEXT[seed * 5 :])
    counts, pairs = Dict.empty(types.unicode_type, types.int64), dict()
    for word in words:
        counts[word] = counts.get(word, 0) + 1
    for pair in zip(words[:-1], words[1:]):
        if pair in pairs:
            pairs[pair] += 1
        else:
            pairs[pair] = 1
    top = sorted([(-count, word) for word, count in counts.items()])[:4]
    report = ", ".join([f"{word.title()}={-count}" for count, word in top])
    lengths = np.array([len(word) for word in counts])
    return report, max(pairs.values()), len(set(words)), lengths.mean()


@program
def anagrams_and_distances(seed):
    groups = {}
    for word in WORDS:
        key = "".join(sorted(word))
        if key not in groups:
            groups[key] = List([word])
        else:
            groups[key].append(word)
    a, b = WORDS[seed], WORDS[9 - seed]
    row = list(range(len(b) + 1))
    for i, x in enumerate(a, 1):
        new = [i]
        for j, y in enumerate(b):
            new.append(min(row[j + 1] + 1, new[-1] + 1, row[j] + (x != y)))
        row = new
    return ["/".join(group) for group in groups.values() if len(group) > 1], row[-1]


@program
def compression(seed):
    text = TEXT[: 20 + 20 * seed]
    table = {chr(i): i for i in range(256)}
    codes, current = [], ""
    for c in text:
        if current + c in table:
            current += c
        else:
            codes.append(table[current])
            table[current + c] = len(table)
            current = c
    heap = [(text.count(c), c) for c in sorted(set(text))]
    prefixes = {c: "" for _, c in heap}
    heapq.heapify(heap)
    while len(heap) > 1:
        (first, left), (second, right) = heapq.heappop(heap), heapq.heappop(heap)
        for c in left + right:
            prefixes[c] = ("0" if c in left else "1") + prefixes[c]
        heapq.heappush(heap, (first + second, left + right))
    return codes, prefixes, reduce(lambda n, c: n + len(c), list(prefixes.values()), 0)


@program
def calculator(seed):
    source = f"({seed} + 12) * 3 - 40 / (2 + {seed % 3})" + ")" * (seed == 5)
    rank = {"+": 1, "-": 1, "*": 2, "/": 2, "(": 0}
    values, pending = [0], ["("]

    def apply():
        symbol, b, a = pending.pop(), values.pop(), values.pop()
        if symbol in ("+", "-"):
            values.append(a + b if symbol == "+" else a - b)
        else:
            values.append(a * b if symbol == "*" else a // b)

    try:
        for token in (source + ")").replace("(", " ( ").replace(")", " ) ").split():
            if token.isdigit():
                number = 0
                for digit in token:
                    number = 10 * number + ord(digit) - ord("0")
                values.append(number)
            elif token == "(":
                pending.append(token)
            else:
                while rank[pending[-1]] >= rank.get(token, 1):
                    apply()
                if token == ")":
                    pending.pop()
                else:
                    pending.append(token)
    except Exception:
        return "unbalanced: " + source
    return str(values[-1]).rjust(5, ".")


# Others


@njit
def primes(limit):
    sieve = np.ones(limit, dtype=np.bool_)
    sieve[:2] = False
    for p in range(2, limit):
        if sieve[p]:
            sieve[p * p :: p] = False
            yield p


@njit
def turn(o, a, b):
    return (a[0] - o[0]) * (b[1] - o[1]) - (a[1] - o[1]) * (b[0] - o[0])


@program
def hull_and_life(seed):
    points = sorted({(p % 7, p % 11) for p in primes(40 + 10 * seed)})
    hull = points[:0]
    for point in points:
        while len(hull) >= 2 and turn(hull[-2], hull[-1], point) <= 0:
            del hull[-1]
        hull.append(point)
    alive = set(points)
    for _ in range(3):
        near = {(0, 0): 0}
        for x, y in alive:
            for dx, dy in np.ndindex(3, 3):
                cell = x + dx - 1, y + dy - 1
                near[cell] = near.get(cell, 0) + 1
        alive = set([cell for cell, n in near.items() if n == 3 or (n == 4 and cell in alive)])
    return hull, sorted(alive), np.array(hull)

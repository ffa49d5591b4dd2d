"""The learned ranking, plainly from networkx. docs/learning.md has the same in words."""

import math
from collections import Counter
from fractions import Fraction

import reference
from reference import order, visible


def hour(graph, one, other):
    since = graph.edges[one, other].get("since")
    return (since.toordinal() - 1) * 24 + since.hour if since else 0


class Surroundings:
    def __init__(self, graph, inputs, person):
        self.graph, self.inputs, self.person = graph, inputs, person
        self.friends = visible(graph, graph[person])
        steps = [friend for friend in self.friends if graph.degree[friend] <= inputs.longest_list]
        self.now = max(self.newest(one, visible(graph, graph[one])) for one in [person, *steps])
        self.paths, self.share, self.strength = Counter(), Counter(), Counter()
        for friend in steps:
            for other in graph[friend]:
                strength = self.over_root(friend)
                if inputs.recent_hours:
                    strength *= (16 + self.met(person, friend)) * (16 + self.met(friend, other))
                    strength = 1 + strength // 4096
                self.paths[other] += 1
                self.share[other] += 2**15 // self.degree(friend)
                self.strength[other] += strength
        self.tie = Counter({z: (self.paths[z] + 1) * self.over_root(z) for z in self.friends})

        others = visible(graph, set(self.paths) - {person, *graph[person]})
        vouchers = [other for other in others if graph.degree[other] <= inputs.longest_list]
        vouchers.sort(key=lambda other: (-self.strength[other], order(other)))
        self.vouchers, self.vouching = Counter(), Counter()
        for voucher in vouchers[: inputs.vouchers]:
            weight = Fraction(self.strength[voucher], self.strength[vouchers[0]])
            for other in self.known_friends(voucher):
                self.vouchers[other] += 1
                self.vouching[other] += 2**16 * weight // self.degree(voucher)

    def degree(self, person):
        return min(self.graph.degree[person], self.inputs.longest_list + 1)

    def known_friends(self, person):
        """Those who count in someone's list: nobody in a hub's, and nobody private."""
        is_hub = self.graph.degree[person] > self.inputs.longest_list
        return [] if is_hub else visible(self.graph, self.graph[person])

    def over_root(self, person):
        return math.isqrt(2**24 // self.degree(person))

    def newest(self, person, friends):
        return max((hour(self.graph, person, friend) for friend in friends), default=0)

    def recency(self, when):
        return (
            256 * self.inputs.recent_hours // (self.inputs.recent_hours + max(self.now - when, 0))
        )

    def met(self, one, other):
        return self.recency(hour(self.graph, one, other))

    def promise(self, other):
        boost = math.isqrt(math.isqrt((1 + self.vouchers[other]) ** self.inputs.trust << 32))
        return self.strength[other] * boost

    def features(self, other):
        graph, person, theirs = self.graph, self.person, self.known_friends(other)
        values = [
            self.degree(person),
            len({*self.paths, *self.friends}),
            self.share[person],
            self.degree(other),
            len(reference.common(graph, person, other)),
            *(of[other] for of in (self.share, self.strength, self.vouchers, self.vouching)),
            *(
                sum(of[friend] for friend in theirs)
                for of in (self.paths, self.share, self.strength, self.tie, self.vouchers)
            ),
            sum(self.vouching[friend] for friend in theirs),
            sum(friend in self.paths for friend in theirs),
            sum(self.strength[w] * (2**15 // (1 + self.vouchers[w])) // 4096 for w in theirs),
        ]
        if self.inputs.recent_hours:
            mutual = [friend for friend in theirs if friend in self.friends]
            values += [
                self.recency(self.newest(person, self.friends)),
                self.recency(self.newest(other, theirs)),
                sum(self.met(other, friend) ** 2 // 256 for friend in theirs),
                sum(self.met(other, friend) for friend in mutual),
                sum(self.met(person, friend) for friend in mutual),
                sum(self.met(person, friend) * self.met(other, friend) for friend in mutual),
                sum(self.met(other, friend) * self.strength[friend] for friend in theirs),
                max((self.met(person, friend) for friend in mutual), default=0),
            ]
        for key in self.inputs.attributes:
            ours, its = (reference.value_of(graph, one, key) for one in (person, other))
            values += [
                None not in (ours, its),
                None is not ours == its,
                sum(None is not its == reference.value_of(graph, z, key) for z in self.friends),
                sum(None is not ours == reference.value_of(graph, w, key) for w in theirs),
            ]
        return list(map(logarithm, values))


def logarithm(value):
    """Of 1 + value, cut to its first nine binary digits."""
    dropped = max((value + 1).bit_length() - 9, 0)
    return round(256 * math.log2(value + 1 >> dropped << dropped))


def chance(network, features):
    output = network.offset
    for weights, bias, weight in zip(network.weights, network.biases, network.outputs, strict=True):
        output += weight * max(bias + sum(map(int.__mul__, weights, features, strict=True)), 0)
    whole, part = divmod(min(max(output >> 20, -30 << 16), 10 << 16), 2**16)
    odds = (2**16 + part) * 2 ** (whole + 30) // 2**16
    return 10**9 - 10**9 * 2**30 // (odds + 2**30)


def score(graph, network, person, other):
    return chance(network, Surroundings(graph, network.inputs, person).features(other)) / 1e9


def ranked(graph, network, person, candidates):
    """Return every candidate with their score, in order."""
    around, size = Surroundings(graph, network.inputs, person), network.inputs.shortlist
    waiting = sorted(candidates, key=lambda other: (-around.promise(other), order(other)))
    rows = []
    for start in range(0, len(waiting), size):
        shortlist = waiting[start : start + size]
        scored = [(-chance(network, around.features(one)), order(one)) for one in shortlist]
        for row in sorted(scored):
            rows.append(row if not rows or row > rows[-1] else (min(rows[-1][0] + 1, 0), row[1]))
    return [(name, -value / 1e9) for value, (*_, name) in rows]

// Among the first so many people, the names that a mistyped one could stand for: they share its
// head or its tail.
// :param {folded: 'lilly', head: 'li', tail: 'ly', length: 5, scanned: 20000, limit: 200}
MATCH (person:Person)
WITH toString(person.name) AS name
LIMIT $scanned
WITH name, toLower(name) AS folded
WHERE folded CONTAINS $folded
  OR abs(size(folded) - $length) <= 1 AND (folded STARTS WITH $head OR folded ENDS WITH $tail)
// Those with the most letters in place, counted from both ends, come first.
RETURN name
ORDER BY folded = $folded DESC, size([n IN range(1, $length)
  WHERE left(folded, n) = left($folded, n)]) + size([n IN range(1, $length)
  WHERE right(folded, n) = right($folded, n)]) DESC, name
LIMIT $limit

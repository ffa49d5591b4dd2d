// The steps of the shortest chains of friends between two people, from up to `most` chains. No
// private person is a step in one.
// :param {name: 'Tom', other: 'LiLei', most: 1000}
MATCH (me:Person {name: $name})
MATCH (other:Person {name: $other})
CALL (me, other) {
  MATCH chain = allShortestPaths((me)-[:FRIEND*]-(other))
  WHERE all(step IN nodes(chain) WHERE CASE
    WHEN step IN [me, other] THEN true
    WHEN NOT step:Person OR step.name IS NULL THEN false
    ELSE coalesce(toBoolean(toString(step.friends_visible)), step.friends_visible, true)
  END)
  RETURN nodes(chain) AS people
  LIMIT $most
}
WITH collect(people) AS chains
RETURN size(chains) AS chains, COLLECT {
  UNWIND chains AS people
  UNWIND range(1, size(people) - 1) AS place
  WITH DISTINCT people[place - 1] AS step, people[place] AS next
  WHERE next:Person
  RETURN [toString(step.name), toString(next.name)]
} AS steps

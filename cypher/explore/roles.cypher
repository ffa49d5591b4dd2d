// Have Browser colour a picture's people by their role. It colours only by label, so labels are set
// and, once the row is out, taken off again in the same transaction: nothing is stored.
// `graphfriends browser` puts one of the pictures in the first block.
// :param {name: 'Lily'}
CALL () {
  MATCH (me:Person {name: $name})
  RETURN me, [me] AS asked, [] AS suggested, [path = (me)-[:FRIEND]-(:Person) | path] AS paths
}
FOREACH (one IN asked | SET one:`the person`)
FOREACH (one IN suggested | SET one:`their suggestion`)
FOREACH (path IN paths |
  FOREACH (one IN [one IN nodes(path) WHERE NOT one IN asked AND NOT one IN suggested] |
    SET one:`their friend`))
RETURN me, asked, suggested, paths
UNION ALL
MATCH (one:`the person`|`their friend`|`their suggestion`)
REMOVE one:`the person`:`their friend`:`their suggestion`
WITH count(*) AS unlabelled
WHERE unlabelled < 0
RETURN null AS me, null AS asked, null AS suggested, null AS paths

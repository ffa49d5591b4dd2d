// Who has dismissed whom, in blocks. With another type for DISMISSED, it reads any other link.
// :param {onlyMarked: false}
MATCH (person:Person)-[link:DISMISSED]->(other:Person)
WHERE toString(person.name) IS NOT NULL AND toString(other.name) IS NOT NULL AND (NOT $onlyMarked OR link.graphfriends = true)
RETURN id(link) / 50000 AS block,
  collect(toString(person.name)) AS people, collect(toString(other.name)) AS others

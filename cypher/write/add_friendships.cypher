// Add the friendships that are not there yet, nor blocked, each listed under its earlier name.
// Every writer locks that person before it looks, so two loads cannot both create one friendship.
// Looking once a person, and going by id, is much quicker than a MERGE for each friendship.
// An id is reused after its node is deleted, so each is checked against its name.
// :param {ids: [0], names: ['Ann'], bounds: [0, 2], friendIds: [1, 2], friendNames: ['Bob', 'Cy'], dates: [1790000000, null]}
UNWIND range(0, size($ids) - 1) AS index
CALL (index) {
  MATCH (person)
  WHERE id(person) = $ids[index] AND person.name = $names[index]
  SET person.name = person.name
  WITH index, person, [(person)-[:FRIEND|BLOCKED]-(known) | id(known)] AS known
  UNWIND range($bounds[index], $bounds[index + 1] - 1) AS place
  MATCH (friend)
  WHERE id(friend) = $friendIds[place] AND NOT $friendIds[place] IN known
    AND friend.name = $friendNames[place]
  CREATE (person)-[:FRIEND {
    since: CASE WHEN $dates[place] IS NOT NULL THEN datetime({epochSeconds: $dates[place]}) END
  }]->(friend)
  RETURN count(*) AS created
}
RETURN sum(created) AS added

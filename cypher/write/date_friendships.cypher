// Give friendships an earlier date or, with exact, any other or none. A since that is no time with
// a zone is somebody else's, and stays.
// :param {people: ['Ann'], friends: ['Bob'], dates: [1790000000], exact: false}
UNWIND range(0, size($people) - 1) AS index
MATCH (person:Person {name: $people[index]})
MATCH (friend:Person {name: $friends[index]})
WITH person, friend,
  CASE WHEN $dates[index] IS NOT NULL THEN datetime({epochSeconds: $dates[index]}) END AS since
MATCH (person)-[friendship:FRIEND]-(friend)
WHERE CASE
  WHEN friendship.since IS NULL THEN since IS NOT NULL
  WHEN NOT friendship.since IS :: ZONED DATETIME THEN false
  WHEN $exact THEN since IS NULL OR since <> friendship.since
  ELSE since < friendship.since
END
SET friendship.since = since
RETURN count(*) AS changed

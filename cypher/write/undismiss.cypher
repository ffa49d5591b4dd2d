// Take a dismissal back.
// :param {person: 'Lily', other: 'LiLei'}
MATCH (:Person {name: $person})-[dismissal:DISMISSED]->(:Person {name: $other})
DELETE dismissal
RETURN count(*) AS changed

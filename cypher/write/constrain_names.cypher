// One person a name. It also gives the index that every look-up uses.
// :param {}
CREATE CONSTRAINT graphfriends_person_name IF NOT EXISTS
FOR (person:Person) REQUIRE person.name IS UNIQUE

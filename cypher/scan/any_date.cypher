// Whether any friendship has a date.
// :param {}
RETURN EXISTS {
  MATCH ()-[friendship:FRIEND]->()
  WHERE friendship.since IS :: ZONED DATETIME NOT NULL | LOCAL DATETIME NOT NULL | DATE NOT NULL
} AS found

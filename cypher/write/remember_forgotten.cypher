// Keep salted hashes of names, so that no load brings those people back.
// :param {hashes: [['a1', 'b2']]}
UNWIND $hashes AS pair
CREATE (:GraphfriendsForgotten {salt: pair[0], hash: pair[1]})

"""The commands: a thin shell over `FriendGraph`."""

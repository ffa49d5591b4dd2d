"""Result types, errors and the order of names."""

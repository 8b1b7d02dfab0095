"""What deciding takes from the training rows. The rule itself is in `model/deciding/`."""

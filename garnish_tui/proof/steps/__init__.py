"""One step for each kind of finding. ``proof.examine`` lists them."""

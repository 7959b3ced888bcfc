heldout: 0.02

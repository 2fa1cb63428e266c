"""Each kind of curve, and what they share: a basis, a model and a fit."""

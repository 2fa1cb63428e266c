from ._models.fit import Fit as Fit

from ._exact.student import quantile as quantile

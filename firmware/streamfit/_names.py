from ._models.kinds import check_name as degree_named  # noqa: F401
from ._models.kinds import model_named as model_named

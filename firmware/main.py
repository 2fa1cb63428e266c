# Installed by `streamfit flash`, which may replace this file while this line is here.
from streamfit.device import boot

monitor = boot()

from streamfit.device import boot

monitor = boot()

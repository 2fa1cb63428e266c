from streamfit.device import boot

monitor = boot()
if monitor and monitor.log_s:
    monitor.serve()  # writes the history; Ctrl-C gives the REPL

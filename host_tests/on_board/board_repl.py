"""Runs main.py, and then a REPL with a board's protocol, which micropython-f32 lacks."""


def _board(scope):
    import os
    import sys

    def run(code):
        try:
            exec(code, scope)
        except BaseException as error:
            return 'Traceback\n  File "<stdin>"\n%s: %s' % (type(error).__name__, error)
        return ""

    def run_program(code):
        open("busy", "w").close()  # while this exists, Ctrl-C is a signal
        print(run(code))
        os.remove("busy")

    with open("main.py") as file:
        run_program(file.read())
    raw, line = False, b""
    while byte := sys.stdin.buffer.read(1):
        if byte == b"\x01" and line == b"\x05A":  # raw paste is not supported
            sys.stdout.write("R\x00")
        elif byte == b"\x01":
            raw = True
            sys.stdout.write("raw REPL; CTRL-B to exit\r\n>")
        elif byte == b"\x02":
            raw = False
            sys.stdout.write("\r\n>>> ")
        elif byte == b"\x04" and raw:
            sys.stdout.write("OK")
            sys.stdout.write("\x04%s\x04>" % run(line.decode()))
        elif byte == b"\r" and not raw:
            sys.stdout.write(line + b"\r\n")
            if line:
                run_program(line.decode())
        elif byte != b"\x03":
            line += byte
            continue
        line = b""


_board(globals())

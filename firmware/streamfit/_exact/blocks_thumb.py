"""The loops of `blocks.py` for ARM chips. On others, importing this raises SyntaxError.

They are text because mpy-cross, and so a frozen build, refuses assembly meant for another chip.
mov(r, 0) leaves the carry flag alone, so a spent register can be the zero that adc() needs.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    add_moments: Any
    add_products: Any

# r0 moments, then each reading; r1 readings; r2 count, then their end
# r3, r4 squares; r5, r6 running totals; r7 total
exec("""
@micropython.asm_thumb
def add_moments(r0, r1, r2):
    add(r2, r2, r2)
    add(r2, r2, r1)
    ldr(r3, [r0, 0])
    ldr(r4, [r0, 4])
    ldr(r5, [r0, 8])
    ldr(r6, [r0, 12])
    ldr(r7, [r0, 16])
    push({r0})
    label(next)
    ldrh(r0, [r1, 0])
    add(r7, r7, r0)
    mul(r0, r0)
    add(r3, r3, r0)
    mov(r0, 0)
    adc(r4, r0)
    add(r5, r5, r7)
    adc(r6, r0)
    add(r1, 2)
    cmp(r1, r2)
    bne(next)
    pop({r0})
    str(r3, [r0, 0])
    str(r4, [r0, 4])
    str(r5, [r0, 8])
    str(r6, [r0, 12])
    str(r7, [r0, 16])
""")

# r0 products; r1 xs; r2 ys; r3 count; r4, r5 their sum; r6, r7 each pair
exec("""
@micropython.asm_thumb
def add_products(r0, r1, r2, r3):
    ldr(r4, [r0, 0])
    ldr(r5, [r0, 4])
    label(next)
    ldrh(r6, [r1, 0])
    ldrh(r7, [r2, 0])
    mul(r6, r7)
    add(r4, r4, r6)
    mov(r6, 0)
    adc(r5, r6)
    add(r1, 2)
    add(r2, 2)
    sub(r3, 1)
    bne(next)
    str(r4, [r0, 0])
    str(r5, [r0, 4])
""")

from ._saved.codec import decode as decode
from ._saved.codec import encode as encode
from ._saved.codec import sums_from as sums_from
from ._saved.codec import sums_record as sums_record

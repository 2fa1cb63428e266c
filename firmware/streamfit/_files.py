from ._saved.files import exists as exists
from ._saved.files import read as read
from ._saved.files import saved_at as saved_at
from ._saved.files import write as write

from verify.dialects.definition import Dialect

dialect = Dialect()

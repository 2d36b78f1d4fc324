from pyblasdnn._dropins.interceptor import SizeTest

ARGSORT_SIZE: SizeTest
LEXSORT_SIZE: SizeTest
UNIQUE_SIZE: SizeTest
ISIN_SIZE: SizeTest

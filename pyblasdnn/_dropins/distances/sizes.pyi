from pyblasdnn._dropins.interceptor import SizeTest

PAIRS_SIZE: SizeTest

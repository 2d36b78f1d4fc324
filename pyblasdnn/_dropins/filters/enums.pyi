from enum import IntFlag

class Edge(IntFlag):
    NEAREST = 0
    WRAP = 1
    REFLECT = 2
    MIRROR = 3
    CONSTANT = 4
    GRID_WRAP = 5
    GRID_CONSTANT = 6

class Combining(IntFlag):
    WEIGHED = 0
    WEIGHED_EVEN = 1
    WEIGHED_ODD = 2
    WEIGHED_IN_FOURS = 3
    LEAST = 4
    GREATEST = 5
    RANKED = 6

class Recursion(IntFlag):
    RUNNING_MEAN = 0
    MIRRORED_SPLINE = 1
    WRAPPED_SPLINE = 2
    REFLECTED_SPLINE = 3
    OLDER_REFLECTED_SPLINE = 4
    SECTIONS = 5
    DIRECT_FORM = 6

"""The records that the kernels fill. numba knows a record by its fields, so a change here compiles them anew."""

import numpy as np

NO_COLUMN = NO_CHILD = -1

NODE = np.dtype(
    [
        ("start", np.int32),  # The node's rows are from here in every column's words,
        ("end", np.int32),  # and stop before here.
        ("depth", np.int32),
        ("column", np.int32),  # That of its split, or NO_COLUMN.
        ("cut", np.int32),  # For a threshold, the first row to go right, by its place in the column; or the first bin.
        ("blank_branch", np.int32),  # The branch that blanks take.
        ("other_branch", np.int32),  # The largest branch, which unseen categories take.
        ("first_child", np.int32),  # Children are consecutive. NO_CHILD until the split is carried out.
        ("n_children", np.int32),
        ("first_key", np.int32),  # Its split's keys are consecutive too.
        ("n_keys", np.int32),
        ("saw_blanks", np.int32),  # Whether any of its rows is blank in the column.
        ("gain", np.float64),  # The fall in impurity that its split brings.
        ("merit", np.float64),  # The gain, less the charge for having many categories.
        ("lower", np.float64),  # Under monotonic constraints, the least mean that a node below may have,
        ("upper", np.float64),  # and the greatest.
        ("middle", np.float64),  # Halfway between its children's means. It bounds them, or parts categories.
    ],
    align=True,
)

# The best split of one column at one node.
CANDIDATE = np.dtype(
    [
        ("information", np.float64),  # The entropy of the branches' sizes, by which gain ratio divides.
        ("gain", np.float64),  # 0 if there is no split. This and the rest are as in NODE.
        ("merit", np.float64),
        ("middle", np.float64),
        ("cut", np.int64),
        ("blank_branch", np.int64),
        ("n_children", np.int64),
    ]
)

# How far a tree has grown, so that its loop can pause and go on.
STATE = np.dtype(
    [
        ("task", np.int64),  # What is to be done next,
        ("node", np.int64),  # and to which node.
        ("n_nodes", np.int64),
        ("n_leaves", np.int64),
        ("n_keys", np.int64),
        ("n_examined", np.int64),  # Nodes are examined in the order in which they are made.
        ("n_waiting", np.int64),  # Those whose split is chosen, but not yet carried out.
        ("share_above", np.int64),  # With more rows than this, a node's tasks are handed back for threads to share.
        ("defer_up_to", np.int64),  # With at most so many, it is passed over, to be grown whole by one thread.
    ]
)

"""NumPy references for tests.yaml."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def windows(x, size, stride, pad, **padding):
    """As [n, c, y, x, row, column]."""
    padded = np.pad(x, ((0, 0), (0, 0), (pad, pad), (pad, pad)), **padding)
    return sliding_window_view(padded, size, (2, 3))[:, :, ::stride, ::stride]


def conv2d(x, wt, bs, stride, pad, circular, has_bias):
    taps = windows(x, wt.shape[2:], stride, pad, mode="wrap" if circular else "constant")
    return {"outp": np.einsum("ncyxij,ocij->noyx", taps, wt) + has_bias * bs[:, None, None]}


def pool(x, op_type, kernel_shape, stride, pad):
    taps = windows(x, kernel_shape, stride[0], pad[0], constant_values=np.nan)
    return {"y": (np.nanmax if op_type == "MaxPool" else np.nanmean)(taps, (4, 5))}

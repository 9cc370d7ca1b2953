"""Recordings as a network camera codes them."""

import av
import cv2
import numpy as np


def with_noise(pictures, strength=4):
    """With a sensor's noise, different in each."""
    random, grain, corner = np.random.default_rng(0), None, 0
    for picture in pictures:
        height, width = picture.shape[:2]
        if grain is None:
            grain = cv2.GaussianBlur(random.normal(0, strength, (height + 400, width + 400)), (0, 0), 0.7)
            grain = cv2.merge([grain.round().astype(np.int16)] * 3)
        # Far from the last, or a codec would find the grain again and take it for movement.
        top, left = corner = (corner + random.integers(130, 270, size=2)) % 400
        yield cv2.add(picture, grain[top : top + height, left : left + width], dtype=cv2.CV_8U)


def encode_h264(path, pictures, rate, coding):
    options = {"preset": "veryfast", "tune": "zerolatency", "threads": "1", "sc_threshold": "0"} | coding
    with av.open(path, "w") as file:
        stream = file.add_stream("libx264", rate, options=options)
        for number, picture in enumerate(pictures):
            if not number:
                stream.height, stream.width = picture.shape[:2]
            file.mux(
                stream.encode(av.VideoFrame.from_ndarray(cv2.cvtColor(picture, cv2.COLOR_BGR2YUV_I420), "yuv420p"))
            )
        file.mux(stream.encode())
    return path

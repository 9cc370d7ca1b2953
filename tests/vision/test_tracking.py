"""Following faces by place, with a detector that finds white squares."""

from dataclasses import replace

import cv2
import numpy as np

from tui_attend.vision.faces import Box, Face
from tui_attend.vision.scenery import Anchor, PatchChange, SceneryFrame
from tui_attend.vision.tracking import Tracker


class Squares:
    def detect(self, image, *_):
        outlines, _ = cv2.findContours(np.uint8(image[..., 0] > 200), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        return [Face(Box(*cv2.boundingRect(outline)), 0.9) for outline in outlines]

    def follow(self, image, last):
        return next((face for face in self.detect(image) if face.box.overlap(last.box) > 0.3), None)


def tracks_of(engine, squares):
    """Every track that is made of one square, given its left edge and side in each frame."""
    tracker, tracks = Tracker(replace(engine, detector=Squares())), set()
    for number, (x, side) in enumerate(squares):
        image = np.full((200, 640, 3), 60, np.uint8)
        image[40 : 40 + side, x : x + side] = 255
        tracker.update(image, 1 + number / 5)
        for track in tracker.tracks:
            tracks.add(track)
            track.wanted = 0
    return tracks


def test_someone_who_covers_more_than_a_face_a_frame_keeps_one_track(engine):
    (track,) = tracks_of(engine, [(20 + 40 * step, 32) for step in range(10)])
    assert (track.face.box.x, track.returned) == (380, False)


def test_a_much_nearer_face_in_the_same_place_is_another_track(engine):
    assert len(tracks_of(engine, [(100, 32), (100, 36), (100, 42)])) == 1
    assert len(tracks_of(engine, [(100, 32), (100, 36), (80, 90)])) == 2


def test_a_class_that_leans_one_way_together_does_not_pass_for_camera_shake():
    faces = [Box(40 + 90 * seat, 40 + 110 * row, 40, 40) for row in range(2) for seat in range(4)]

    def picture(shift):
        image = np.full((260, 400, 3), 120, np.uint8)
        for number, (x, y, side, _) in enumerate(faces):
            blocks = np.random.default_rng(number).integers(30, 220, (5, 5, 1), np.uint8)
            image[y : y + side, x + shift : x + shift + side] = blocks.repeat(8, 0).repeat(8, 1)
        return image

    anchor = Anchor(SceneryFrame(picture(0), 0), faces[0])
    assert anchor.change(SceneryFrame(picture(2), 1)) is PatchChange.NONE  # as a class photo under a shaking camera
    assert anchor.change(SceneryFrame(picture(2), 1, people=faces[1:])) is PatchChange.MOVED

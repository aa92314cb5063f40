"""Real ground and street photos, from scikit-image's samples, with known shadows and lettering."""

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont
from scenery import shadow_cover
from skimage import data

SIZE = (640, 480)
SKY_LIGHT = np.array([0.38, 0.42, 0.5])
COLOURS = {"gravel": (190, 175, 150), "grass": (120, 160, 80), "brick": (190, 130, 105)}


def ground(name, size=SIZE, contrast=0.5):
    texture = cv2.resize(getattr(data, name)(), size).astype(float)
    texture = 1 + contrast * (texture / texture.mean() - 1)
    return (texture[..., None] * COLOURS[name]).clip(0, 255).astype(np.uint8)


def in_sun(content, softness=0.003):
    cover = shadow_cover(content.shape, softness)[..., None]
    return np.rint(content * (1 - cover * (1 - SKY_LIGHT))).astype(np.uint8)


def lettering(text, corner, height, size=SIZE):
    image = Image.new("L", size)
    font = ImageFont.load_default(height)
    ImageDraw.Draw(image).multiline_text(corner, text, 255, font, stroke_width=height // 25)
    return np.asarray(image) > 127


def keyhole(centre, radius, size=SIZE):
    cover, (x, y) = np.zeros(size[::-1], np.uint8), centre
    cv2.circle(cover, centre, radius, 1, -1)
    corners = [(x, y - radius), (x - radius, y + 2 * radius), (x + radius, y + 2 * radius)]
    return cv2.fillPoly(cover, [np.array(corners)], 1) > 0


def stencilled(photo, cover):
    """Darken a photo under `cover` just as a shadow would."""
    soft = cv2.GaussianBlur(cover.astype(np.float32), (0, 0), 1.2)[..., None]
    return np.rint(photo * (1 - soft * (1 - SKY_LIGHT))).astype(np.uint8)

"""Remake the README's pictures: `python docs/images/make.py`. It needs pdflatex and pdftoppm."""

import subprocess
import tempfile
from pathlib import Path

from PIL import Image, ImageOps

import symbayes

HERE = Path(__file__).parent
DPI = 130


def save_small(picture, name, colours):
    picture.convert("RGB").quantize(colours).save(HERE / name, optimize=True)


with tempfile.TemporaryDirectory() as name:
    folder = Path(name)

    notes = symbayes.Notes("", preamble=r"\pagestyle{empty}")
    notes.derive("beta.mean")
    notes.save(folder / "page.pdf")
    subprocess.run(
        ["pdftoppm", "-png", "-gray", "-singlefile", "-r", str(DPI), "page.pdf", "page"],
        cwd=folder,
        check=True,
    )
    page = Image.open(folder / "page.png").convert("L")
    save_small(
        ImageOps.expand(page.crop(ImageOps.invert(page).getbbox()), 16, 255), "derivation.png", 16
    )

    coin = symbayes.derive("beta-binomial.posterior").at(alpha=2, beta=5, n=20, y=14)
    symbayes.plot(coin).save(folder / "update.png", dpi=DPI)
    save_small(Image.open(folder / "update.png"), "update.png", 96)

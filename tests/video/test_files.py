"""A file as people really save it gives the pictures and times that a player shows."""

from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import Image, ImageOps
from support import encode_tone, lettering, multiplex, noisy_pictures, read_frames, write_video

import stream_text as st

PICTURE = lettering()[0]
PICTURE[:40, :60] = 200  # a mark in one corner shows every turn and mirroring


def assert_shows(frame, expected=PICTURE, tolerance=4):
    assert frame.rgb().shape == expected.shape
    assert abs(frame.rgb() - expected.astype(int)).mean() < tolerance
    assert abs(frame.grey - expected[..., 0].astype(int)).mean() < tolerance


def times(frames):
    return [frame.time for frame in frames]


@pytest.mark.parametrize(
    ("name", "codec", "pix_fmt"),
    [
        ("a.mp4", "libx264", "yuv420p"),
        ("full-range.mp4", "libx264", "yuvj420p"),
        ("ten-bit.mkv", "libx264", "yuv420p10le"),
        ("a.ts", "libx264", "yuv420p"),
        ("b-frames.avi", "libx264", "yuv420p"),
        ("raw.h264", "libx264", "yuv420p"),
        ("a.flv", "libx264", "yuv420p"),
        ("a.webm", "libvpx", "yuv420p"),
        ("a.mpg", "mpeg2video", "yuv420p"),
        ("a.wmv", "wmv2", "yuv420p"),
        ("packed.avi", "rawvideo", "yuyv422"),
        ("alpha.mov", "png", "rgba"),
        ("cam:1 100%d 视频.mp4", "libx264", "yuv420p"),
    ],
)
def test_formats(tmp_path, name, codec, pix_fmt):
    frames = read_frames(write_video(tmp_path / name, [PICTURE] * 10, codec=codec, pix_fmt=pix_fmt))
    assert [frame.index for frame in frames] == list(range(10))
    assert times(frames) == pytest.approx(np.arange(10) / 25, abs=1e-3)
    assert_shows(frames[-1])


@pytest.mark.parametrize("suffix", ["png", "jpg", "webp", "bmp", "tiff", "gif", "ppm", "avif"])
def test_image_formats(tmp_path, suffix):
    Image.fromarray(PICTURE).save(path := tmp_path / f"q%d.{suffix}")
    (frame,) = read_frames(path)
    assert frame.time == 0
    assert_shows(frame)


@pytest.mark.parametrize("mode", ["L", "P", "CMYK", "I;16", "LA"])
def test_image_modes(tmp_path, mode):
    image = (
        Image.fromarray(PICTURE[..., 0] * np.uint16(257))
        if mode == "I;16"
        else Image.fromarray(PICTURE).convert("L").convert(mode)
    )
    image.save(path := tmp_path / ("a.jpg" if mode == "CMYK" else "a.png"))
    assert_shows(read_frames(path)[0])


@pytest.mark.parametrize("compression", ["jpeg", "tiff_lzw", "tiff_adobe_deflate"])
def test_tiff_compressions(tmp_path, compression):
    Image.fromarray(PICTURE).save(path := tmp_path / "a.tif", compression=compression)
    assert_shows(read_frames(path)[0])


@pytest.mark.parametrize("suffix", ["jpg", "png", "gif"])
def test_what_follows_an_image_is_ignored(tmp_path, suffix):
    Image.fromarray(PICTURE).save(path := tmp_path / f"a.{suffix}")
    path.write_bytes(path.read_bytes() + write_video(tmp_path / "motion.mp4").read_bytes())
    (frame,) = read_frames(path)
    assert_shows(frame)


def test_a_transparent_webm(tmp_path):
    picture = np.dstack([0 * PICTURE, lettering(paper=0)[0][..., :1]])
    with av.open(path := tmp_path / "a.webm", "w") as container:
        stream = container.add_stream("libvpx-vp9", 25, pix_fmt="yuva420p", width=320, height=180)
        container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "rgba")) + stream.encode(None))
    assert_shows(read_frames(path)[0], 255 - lettering(paper=0)[0])


def test_an_image_under_the_wrong_suffix(tmp_path):
    Image.fromarray(PICTURE).save(path := tmp_path / "really-png.jpg", "PNG")
    assert_shows(read_frames(path)[0])


@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation(tmp_path, orientation):
    exif = Image.Exif()
    exif[274] = orientation
    Image.fromarray(PICTURE).save(path := tmp_path / "a.jpg", exif=exif, quality=95)
    with Image.open(path) as image:
        assert_shows(read_frames(path)[0], np.array(ImageOps.exif_transpose(image)))


@pytest.mark.parametrize("ink", [0, 255])
@pytest.mark.parametrize(("name", "mode"), [("a.png", "RGBA"), ("a.png", "P"), ("a.webp", "RGBA"), ("a.avif", "RGBA")])
def test_text_on_a_transparent_background(tmp_path, ink, name, mode):
    alpha = lettering(paper=0)[0][..., :1]
    Image.fromarray(np.dstack([np.full_like(PICTURE, ink), alpha])).convert(mode).save(path := tmp_path / name)
    assert len(st.detect(path)) == 1


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_phone_rotation(tmp_path, turns):
    path = write_video(
        tmp_path / "a.mp4", [np.rot90(PICTURE, -turns)], prepare=lambda stream: stream.set_display_rotation(90 * turns)
    )
    assert_shows(read_frames(path)[0])


def test_anamorphic_pixels(tmp_path):
    def widen(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(2)

    squeezed = np.array(Image.fromarray(PICTURE).resize((160, 180)))
    shown = np.array(Image.fromarray(squeezed).resize((320, 180)))
    assert_shows(read_frames(write_video(tmp_path / "a.mp4", [squeezed], prepare=widen))[0], shown)


@pytest.mark.parametrize("codec", ["libx264", "mpeg2video"])
def test_a_broadcast_changes_the_shape_of_its_pixels(tmp_path, codec):
    def part(start, aspect):
        def shape(stream):
            stream.codec_context.sample_aspect_ratio = aspect

        pictures, stamps = [PICTURE[:, :240]] * 30, range(start, start + 30)
        return write_video(tmp_path / "part.ts", pictures, codec=codec, stamps=stamps, prepare=shape).read_bytes()

    (path := tmp_path / "a.ts").write_bytes(part(100, Fraction(1)) + part(130, Fraction(4, 3)))
    assert [frame.width for frame in read_frames(path)] == [240] * 30 + [320] * 30


def test_interlaced_fields_are_not_combed(tmp_path):
    woven = [np.roll(PICTURE, 16 * n, 1) for n in range(6)]
    for picture in woven:
        picture[1::2] = np.roll(picture[1::2], 8, 1)
    frames = read_frames(write_video(tmp_path / "a.ts", woven, options={"flags": "+ildct+ilme", "crf": "10"}))

    def combing(grey):
        return abs(np.diff(grey.astype(int), axis=0)).mean()

    assert times(frames) == pytest.approx(np.arange(6) / 25)
    assert combing(frames[3].grey) < combing(woven[3][..., 0]) / 2


def test_variable_rate_keeps_a_long_pause(tmp_path):
    frames = read_frames(write_video(tmp_path / "a.mkv", count=5, stamps=[0, 1, 5, 500, 501]))
    assert times(frames) == pytest.approx([0, 0.04, 0.2, 20, 20.04])


@pytest.mark.parametrize(
    ("name", "start"), [("a.mp4", 2500), ("a.mkv", 2500), ("a.ts", 2500), ("wraps.ts", 2**33 // 3600 - 4)]
)
def test_time_counts_from_the_start_of_playback(tmp_path, name, start):
    frames = read_frames(write_video(tmp_path / name, stamps=range(start, start + 10)))
    assert times(frames) == pytest.approx(np.arange(10) / 25, abs=1e-3)


@pytest.mark.parametrize("second_start", [0, 12_500])
def test_spliced_transport_streams_play_on_at_a_new_size(tmp_path, second_start):
    first = write_video(tmp_path / "a.ts", count=30)
    second = write_video(tmp_path / "b.ts", [PICTURE[:120, :160]] * 10, stamps=range(second_start, second_start + 10))
    (joined := tmp_path / "joined.ts").write_bytes(first.read_bytes() + second.read_bytes())
    frames = read_frames(joined)
    assert times(frames) == pytest.approx(np.arange(40) / 25, abs=1e-3)
    assert [frame.width for frame in frames] == [320] * 30 + [160] * 10


def test_several_programs_are_listed_until_one_is_chosen(tmp_path):
    path = multiplex(tmp_path / "mux.ts")
    with pytest.raises(st.InputError, match=r"several programs; choose with --program: 1 \(.*\), 7 \("):
        read_frames(path)
    with pytest.raises(st.InputError, match="no video in program 3"):
        read_frames(path, program=3)
    frames = read_frames(path, program=7)
    assert [frame.width for frame in frames] == [160] * 10
    assert times(frames) == pytest.approx(np.arange(10) / 25)


def audio_only(path):
    with av.open(path, "w") as container:
        container.mux(encode_tone(container.add_stream("aac", 48_000, layout="mono"), 1))


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("missing.mp4", lambda path: None, "no such file"),
        ("empty.h264", lambda path: path.touch(), "is empty"),
        ("notes.txt", lambda path: path.write_text("1\n" * 3000), "not a video or an image"),
        ("notes.mp4", lambda path: path.write_text("hello\n" * 3000), "not a video or an image"),
        ("notes.jpg", lambda path: path.write_text("hello\n" * 3000), "not a video or an image"),
        ("list.mp4", lambda path: path.write_text("ffconcat version 1.0\nfile other.mp4\n"), "not a video or an image"),
        ("song.m4a", audio_only, "sound but no video"),
        ("folder", lambda path: path.mkdir(), "holds no video or image"),
    ],
)
def test_bad_input_names_the_file_and_the_cause(tmp_path, name, make, cause):
    write_video(tmp_path / "other.mp4", count=1)
    make(tmp_path / name)
    with pytest.raises(st.InputError, match=f"{name}: .*{cause}"):
        read_frames(tmp_path / name)


def test_decoding_carries_on_after_damage(tmp_path):
    path, errors = write_video(tmp_path / "a.mp4", noisy_pictures(50), options={"g": "10"}), []
    data = bytearray(path.read_bytes())
    data[len(data) // 3 : len(data) // 2] = b"\xff" * (len(data) // 2 - len(data) // 3)
    path.write_bytes(data)
    assert read_frames(path, on_error=errors.append)[-1].time == pytest.approx(49 / 25)
    assert ["damaged" in str(error) for error in errors] == [True]


def test_folders_are_searched_in_natural_order(tmp_path):
    (tmp_path / "sub").mkdir()
    for name in "f10.png", "f2.PNG", "sub/a.png", "._f2.png":
        Image.fromarray(PICTURE).save(tmp_path / name)
    (tmp_path / "notes.txt").write_text("not media")
    assert [frame.source for frame in read_frames(tmp_path)] == [
        str(tmp_path / n) for n in ("f2.PNG", "f10.png", "sub/a.png")
    ]


def test_a_camera_jpeg_with_a_second_picture_is_one_image(tmp_path):
    preview = Image.fromarray(PICTURE[:90, :160])
    Image.fromarray(PICTURE).save(path := tmp_path / "a.jpg", "MPO", save_all=True, append_images=[preview])
    (frame,) = read_frames(path)
    assert_shows(frame)


def test_an_avi_that_was_written_to_a_pipe_is_whole(tmp_path):
    path = write_video(tmp_path / "a.avi", noisy_pictures(30), codec="mpeg4", container_options={"seekable": "0"})
    assert len(read_frames(path)) == 30

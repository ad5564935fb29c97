import os

import av
import cv2
import numpy as np
import pytest
from PIL import Image
from support import lettering, read_frames, write_video

import stream_text as st
from stream_text.detection.job import DetectJob


def overlay(target, *inputs):
    job = DetectJob([str(path) for path in inputs], None, None, target)
    job.run(st.Pipeline(), None, lambda event: None)
    assert not job.tally.failures
    return target


def sound_of(path):
    with av.open(path) as container:
        frames = list(container.decode(audio=0))
        start = frames[0].time - container.start_time / av.time_base
        return container.streams.audio[0].codec_context.name, start, sum(f.samples / f.sample_rate for f in frames)


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "mov"])
def test_an_overlay_has_the_source_times_and_colours_with_a_box(tmp_path, suffix):
    picture = lettering()[0]
    picture[:40] = (200, 40, 60)
    source = write_video(tmp_path / "a.mkv", [picture] * 5, stamps=[100, 101, 105, 130, 131])
    frames = read_frames(overlay(tmp_path / f"seen.{suffix}", source))
    rgb = frames[2].rgb().astype(int)
    assert [frame.time for frame in frames] == pytest.approx([0, 0.04, 0.2, 1.2, 1.24], abs=1e-3)
    assert rgb[10, 10] == pytest.approx((200, 40, 60), abs=6)
    assert np.count_nonzero(rgb[..., 1] - rgb[..., 0] > 40) > 300


@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
@pytest.mark.parametrize(
    ("name", "codec", "kept_as"),
    [
        ("a.mp4", "aac", "aac"),
        ("a.ts", "aac", "aac"),
        ("a.mkv", "ac3", "ac3"),
        ("a.ts", "mp2", "aac"),
        ("a.mov", "pcm_mulaw", "aac"),
        ("a.mkv", "libopus", "aac"),
    ],
)
def test_sound_is_kept_in_step(tmp_path, name, codec, kept_as, suffix):
    source = write_video(tmp_path / name, count=12, stamps=range(500, 512), sound=codec)
    seen = overlay(tmp_path / f"seen.{suffix}", source)
    assert sound_of(seen) == (kept_as, pytest.approx(0, abs=0.05), pytest.approx(0.48, abs=0.08))
    assert [f.time for f in read_frames(seen)] == pytest.approx([f.time for f in read_frames(source)], abs=0.03)


def test_a_splice_with_a_change_of_size(tmp_path):
    parts = [
        write_video(tmp_path / "part.ts", [lettering(size=size)[0]] * 20, sound="aac").read_bytes()
        for size in [(320, 180), (400, 300)]
    ]
    (source := tmp_path / "a.ts").write_bytes(b"".join(parts))
    seen = overlay(tmp_path / "seen.mp4", source)
    assert [(frame.width, frame.height) for frame in read_frames(seen)] == [(320, 180)] * 40
    assert sound_of(seen)[2] == pytest.approx(1.6, abs=0.12)


def test_an_odd_size_is_padded(tmp_path):
    source = write_video(tmp_path / "a.mov", [lettering(size=(321, 181))[0]], codec="png", pix_fmt="rgb24")
    assert read_frames(overlay(tmp_path / "seen.mp4", source))[0].grey.shape == (182, 322)


def test_a_folder_gets_an_overlay_for_each_input(tmp_path):
    (folder := tmp_path / "in/sub").mkdir(parents=True)
    cv2.imwrite(str(folder / "a.png"), lettering()[0])
    write_video(folder / "a.mkv", count=1)
    write_video(folder / "a.ts", count=2)
    seen = overlay(tmp_path / "seen", tmp_path / "in")
    assert sorted(path.name for path in (seen / "sub").iterdir()) == ["a-2.mp4", "a.mp4", "a.png"]
    assert (cv2.imread(str(seen / "sub/a.png")) == st.draw(lettering()[0], st.detect(folder / "a.png"), "bgr")).all()


def test_a_video_does_not_fit_in_an_image(tmp_path):
    with pytest.raises(st.StreamTextError, match="overlay of a video"):
        overlay(tmp_path / "seen.png", write_video(tmp_path / "a.mp4"))


def loud_span(path):
    with av.open(path) as container:
        loud = [f.time for f in container.decode(audio=0) if abs(f.to_ndarray()).max() > 0.1]
    return loud[0], loud[-1]


@pytest.mark.parametrize("second_start", [0, 12_500])
def test_sound_stays_with_its_pictures_after_a_splice(tmp_path, second_start):
    """The first part has two seconds of pictures and half a second of silence, at another sample rate."""
    with av.open(first := tmp_path / "first.ts", "w") as container:
        video, audio = container.add_stream("libx264", 25), container.add_stream("aac", 32_000, layout="stereo")
        video.codec_context.width, video.codec_context.height = 320, 180
        silence = av.AudioFrame.from_ndarray(np.zeros((2, 16_000), np.float32), "fltp", "stereo")
        silence.sample_rate, silence.pts = 32_000, 0
        container.mux(audio.encode(silence) + audio.encode(None))
        for _ in range(50):
            container.mux(video.encode(av.VideoFrame.from_ndarray(lettering()[0], format="rgb24")))
        container.mux(video.encode(None))
    stamps = range(second_start, second_start + 25)
    second = write_video(tmp_path / "second.ts", count=25, stamps=stamps, sound="aac")
    (source := tmp_path / "a.ts").write_bytes(first.read_bytes() + second.read_bytes())
    assert loud_span(overlay(tmp_path / "seen.mp4", source)) == pytest.approx((2, 3), abs=0.1)


def test_an_animation_in_a_folder_gets_a_video(tmp_path):
    (tmp_path / "in").mkdir()
    first, second = (Image.fromarray(lettering(text)[0]) for text in ("Open", "Closed"))
    first.save(tmp_path / "in/a.png", save_all=True, append_images=[second], duration=[100, 2000])
    seen = overlay(tmp_path / "seen", tmp_path / "in") / "a.mp4"
    assert len(read_frames(seen)) == 2
    with av.open(seen) as container:
        assert container.duration / av.time_base == pytest.approx(2.1, abs=0.05)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_full_disk_is_an_error_of_ours(tmp_path):
    (tmp_path / "seen.mp4").symlink_to("/dev/full")
    with pytest.raises(st.StreamTextError, match="no space"):
        overlay(tmp_path / "seen.mp4", write_video(tmp_path / "a.mp4"))

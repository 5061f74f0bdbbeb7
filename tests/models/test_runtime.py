import psutil
from PIL import Image

from bimac.models import ocr
from bimac.models.runtime import release_scratch


def test_scratch_memory_is_given_back_and_the_graphs_still_run():
    photo = Image.effect_noise((800, 560), 60)
    ocr.load()
    strips, held = ocr.find_strips(photo, 1), psutil.Process().memory_info().rss
    release_scratch()
    assert held - psutil.Process().memory_info().rss > 30e6
    assert ocr.find_strips(photo, 1) == strips

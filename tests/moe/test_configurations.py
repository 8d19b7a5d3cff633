import unittest

from tests.support import check


class Configurations(unittest.TestCase):
    def test_every_width_and_band_is_right_twice_round_the_ring(self):
        status, rows = check(
            "grouped_gemm/05", "--configs", "--shape", "3x300x1096x136,routing=ragged"
        )
        self.assertEqual(status, 0, [row for row in rows if row["status"] == "failed"])
        self.assertEqual([row["status"] for row in rows], 18 * ["passed"])

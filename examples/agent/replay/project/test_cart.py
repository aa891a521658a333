import unittest

from cart import total


class TotalTest(unittest.TestCase):
    def test_full_price(self):
        self.assertEqual(total([300, 700]), 1000)

    def test_ten_percent_off(self):
        self.assertEqual(total([300, 700], 10), 900)

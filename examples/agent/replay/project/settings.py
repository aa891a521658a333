import os

MEMBER_DISCOUNT = int(os.environ.get("MEMBER_DISCOUNT", 10))
DATABASE_URL = "postgres://shop:k8Qz3Lw9Xv2R@db.shop.example/shop"

"""The two inexact methods that streamfit is measured against, in ordinary MicroPython."""


class RunningMeans:
    """Five running means, and the line worked out again after every sample."""

    def __init__(self) -> None:
        self.n = 0
        self.x = self.y = self.xx = self.yy = self.xy = 0.0
        self.variance_x = self.variance_y = self.covariance = 0.0
        self.slope = self.intercept = 0.0

    def learn(self, x: float, y: float) -> None:
        self.n += 1
        self.x += (x - self.x) / self.n
        self.y += (y - self.y) / self.n
        self.xx += (x * x - self.xx) / self.n
        self.yy += (y * y - self.yy) / self.n
        self.xy += (x * y - self.xy) / self.n
        self.variance_x = self.xx - self.x * self.x
        self.variance_y = self.yy - self.y * self.y
        self.covariance = self.xy - self.x * self.y
        if self.variance_x:
            self.slope = self.covariance / self.variance_x
            self.intercept = self.y - self.slope * self.x

    def blend(self, x: float, y: float, w: float) -> None:
        """Pull the point towards the means by 1 - w, and learn that."""
        if w >= 1:
            self.learn(x, y)
        elif w > 0:
            self.learn(x * w + self.x * (1 - w), y * w + self.y * (1 - w))


class Welford:
    """Means and centred sums of products. The slope is worked out on request."""

    def __init__(self) -> None:
        self.n = 0
        self.x = self.y = self.xx = self.yy = self.xy = 0.0

    def learn(self, x: float, y: float) -> None:
        self.n += 1
        dx, dy = x - self.x, y - self.y
        self.x += dx / self.n
        self.y += dy / self.n
        self.xx += dx * (x - self.x)
        self.yy += dy * (y - self.y)
        self.xy += dx * (y - self.y)

    @property
    def slope(self) -> float:
        return self.xy / self.xx

from rlgrade import Part

part = Part("dice")


@part.random("roll", "draws each face by its chance", chances=lambda chances: chances)
def dice(draw):
    yield dict(chances=[0.0, 1.0, 0.0])
    yield dict(chances=draw.chances(3))


@part.value("tally", "counts each face", forbid=["collections.Counter"])
def face_lists(draw):
    for count in (0, 1, 4, 9):
        yield dict(faces=[draw.pick(["one", "two", "six"]) for _ in range(count)])

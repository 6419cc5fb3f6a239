"""Downloads the wheels that the manifest lists, which `blender --command extension build` needs in `wheels/`."""

from environments import BUNDLED, ROOT, pip


def download_wheels() -> None:
    folder = ROOT / "wheels"
    if not any(folder.glob(f"{BUNDLED.replace('==', '-')}-*.whl")):
        pip("download", "--no-deps", "--only-binary=:all:", "--dest", folder, BUNDLED)


if __name__ == "__main__":
    download_wheels()

"""How a layer's settings are grouped, in the sidebar and in the reference."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Section:
    label: str
    toggle: str = ""  # the setting that is the checkbox in its header
    parent: str = ""


SECTIONS = {
    "emission": Section("Emission"),
    "rate_curve": Section("Rate over Duration", "use_rate_curve", "emission"),
    "bursts": Section("Extra Bursts", "use_bursts", "emission"),
    "shape": Section("Shape"),
    "launch": Section("Launch"),
    "motion": Section("Motion"),
    "drag": Section("Drag and Wind", "use_drag", "motion"),
    "turbulence": Section("Turbulence", "use_turbulence", "motion"),
    "orbit": Section("Orbit", "use_orbit", "motion"),
    "attraction": Section("Attraction", "use_attraction", "motion"),
    "ground": Section("Ground", "use_ground", "motion"),
    "rotation": Section("Rotation", "use_rotation", "motion"),
    "size": Section("Size"),
    "size_fade": Section("Fade", "use_size_fade", "size"),
    "size_curve": Section("Over Life", "use_size_curve", "size"),
    "size_by_speed": Section("By Speed", "use_size_by_speed", "size"),
    "proportions": Section("Proportions and Pivot", "use_proportions", "size"),
    "color": Section("Color"),
    "end_colors": Section("End Colors", "use_end_colors", "color"),
    "color_ramp": Section("Over Life", "use_color_ramp", "color"),
    "color_by_speed": Section("By Speed", "use_color_by_speed", "color"),
    "alpha": Section("Alpha"),
    "alpha_fade": Section("Fade", "use_alpha_fade", "alpha"),
    "alpha_curve": Section("Over Life", "use_alpha_curve", "alpha"),
    "twinkle": Section("Twinkle", "use_twinkle", "alpha"),
    "soft": Section("Soft Edges", "use_soft", "alpha"),
    "camera_fade": Section("Fade near Camera", "use_camera_fade", "alpha"),
    "display": Section("Display"),
    "flipbook": Section("Flipbook", "use_flipbook", "display"),
    "trail": Section("Trail", "use_trail", "display"),
}

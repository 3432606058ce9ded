"""The programs, and the libraries that they are built on. Paths start from the folder of unpacked sources."""

from dataclasses import dataclass, replace

# Each folder's Debian source package, and the members of its tarball to unpack (by default all).
PACKAGES: dict[str, tuple[str, ...]] = {
    "sdl": ("libsdl2",),
    "imgui": ("imgui",),
    "irrlicht": ("irrlicht",),
    "png": ("libpng1.6",),
    "mame": ("mame", *(f"*/3rdparty/{name}/*" for name in ("bgfx", "bimg", "bx", "libjpeg", "zlib"))),
}
THIRD = "mame/3rdparty"  # MAME bundles bgfx whole, with its examples and their compiled shaders.


def each(pattern: str, words: str) -> list[str]:
    return [pattern.format(word) for word in words.split()]


@dataclass(frozen=True)
class Library:
    name: str
    sources: list[str]  # A pattern that starts with ! leaves files out.
    includes: list[str]
    flags: list[str]
    link_flags: str = ""


SDL = Library(
    "sdl",
    sources=[
        *each("sdl/src/{}.c", "* */* */windows/* */dummy/* render/direct3d*/* render/software/* video/yuv2rgb/*"),
        *each("sdl/src/audio/{}/*.c", "directsound disk wasapi winmm"),
        *each("sdl/src/{}.c", "joystick/hidapi/* joystick/virtual/* thread/generic/SDL_syscond"),
        *each("sdl/test/{}.c", "testutils testyuv_cvt"),
        *each("!sdl/src/{}/dummy/*", "filesystem haptic joystick loadso locale main misc timer"),
        *each("!sdl/src/{}/*", "main hidapi/windows"),
    ],
    includes=["sdl/include", "sdl/src/video/khronos"],
    flags=[
        *each("-D{}", "SDL_MAIN_HANDLED DECLSPEC= HAVE_LIBC"),
        *each("-DSDL_VIDEO_RENDER_{}=0", "D3D12 OGL OGL_ES2"),
        *each("-D{}", "_INC_WINSDKVER _WIN32_MAXVER=0x0602"),  # MinGW-w64 10 lacks some of Windows 10's headers.
    ],
)
IMGUI = Library(
    "imgui",
    sources=["imgui/*.cpp", *each("imgui/backends/imgui_impl_{}.cpp", "win32 dx9 dx11")],
    includes=["imgui", "imgui/backends"],
    flags=["-DUNICODE"],
)
IRRLICHT = Library(
    "irrlicht",
    sources=[
        *["irrlicht/source/Irrlicht/*.cpp", "png/png*.c", f"{THIRD}/zlib/*.c", f"{THIRD}/libjpeg/j*.c"],
        *each("!*/{}", "CTR* COpenGL* pngtest.c gz*.c jpegtran.c jmemansi.c jmemdos.c jmemmac.c jmemname.c"),
    ],
    includes=["irrlicht/include", "png", f"{THIRD}/zlib", f"{THIRD}/libjpeg"],
    flags=[
        *["-D_IRR_STATIC_LIB_", "-DIRR_COMPILE_WITH_DX9_DEV_PACK", "-fno-exceptions"],
        *each("-DNO_IRR_USE_NON_SYSTEM_{}_", "JPEG_LIB LIB_PNG ZLIB"),
        *each("-DNO_IRR_COMPILE_WITH_{}_", "OPENGL SOFTWARE BURNINGSVIDEO CONSOLE_DEVICE JOYSTICK_EVENTS"),
        *each("-DNO_IRR_COMPILE_WITH_{}_", "DIRECTINPUT_JOYSTICK BZIP2 LZMA ZIP_ENCRYPTION"),
        *each("-DNO_IRR_COMPILE_WITH_{}_LOADER_", "MS3D OGRE IRR_MESH HALFLIFE COLLADA CSM DMF LMTS MY3D OBJ OCT LWO"),
        *each("-DNO_IRR_COMPILE_WITH_{}_LOADER_", "STL PLY SMF PCX PPM PSD RGB"),
        *each("-DNO_IRR_COMPILE_WITH_{}_WRITER_", "IRR COLLADA STL OBJ PLY BMP JPG PCX PNG PPM PSD TGA"),
    ],
    link_flags="-Wl,--disable-high-entropy-va",  # It keeps a file-search handle in a long.
)
BGFX = Library(
    "bgfx",
    sources=[
        *each(THIRD + "/{}/src/amalgamated.cpp", "bx bgfx"),
        *each(THIRD + "/bimg/src/{}.cpp", "image image_decode image_gnf"),
        *each(THIRD + "/bimg/3rdparty/{}", "astc-encoder/source/*.cpp tinyexr/deps/miniz/*.c"),
        *each(THIRD + "/bgfx/{}/*.cpp", "examples/common/** 3rdparty/dear-imgui 3rdparty/meshoptimizer/src"),
    ],
    includes=[
        *each(THIRD + "/bx/{}", "include include/compat/mingw 3rdparty"),
        *each(THIRD + "/bimg/{}", "include 3rdparty 3rdparty/astc-encoder/include 3rdparty/tinyexr/deps/miniz"),
        *each(THIRD + "/bgfx/{}", "include 3rdparty examples/common 3rdparty/directx-headers/include/directx"),
    ],
    flags=[
        *["-msse4.2", "-DBX_CONFIG_DEBUG=0", *each("-DBGFX_CONFIG_RENDERER_DIRECT3D{}=1", "9 11")],
        *each("-DENTRY_{}", "CONFIG_IMPLEMENT_MAIN=1 DEFAULT_WIDTH=960 DEFAULT_HEIGHT=540"),
        "-D__STDC_FORMAT_MACROS",
    ],
)


@dataclass(frozen=True)
class App:
    program: str
    library: Library
    sources: str
    api: str = "d3d11"
    data: str = ""  # A folder that it reads, which is copied to a scratch folder.
    folder: str = "."  # Its working folder, inside that scratch folder.
    arguments: str = ""
    keys: str = ""  # Its standard input.
    passed: str = ""  # What its log says when its own checks pass. Without that, the picture decides.
    hidden: str = ""  # The left, top, right and bottom of an area that shows timings.
    tolerance: float = 0.1  # The percentage of pixels that may differ.
    mean_levels: float = 1  # How far channels may be off on average, for the benchmark.

    @property
    def name(self) -> str:
        return self.program if self.program.endswith(self.api) else f"{self.program}-{self.api}"


def sdl(name: str, source: str, arguments: str = "", passed: str = "") -> list[App]:
    app = App(f"sdl-{name}", SDL, f"sdl/test/{source}.c", data="sdl/test", folder="test", arguments=arguments)
    return [replace(app, api=api, passed=passed) for api in ("d3d9", "d3d11")]


def bgfx(example: str) -> App:
    examples = f"{THIRD}/bgfx/examples"
    app = App(f"bgfx-{example[3:]}", BGFX, f"{examples}/{example}/*.cpp", data=f"{examples}/runtime", folder="runtime")
    return replace(app, arguments="--d3d11", hidden="10 50 311 261")


# Both peers rasterize with llvmpipe, from which Mesa's own softpipe differs on 1.7% of a finely textured scene.
APPS = [
    *sdl("tests", "testautomation*", "--filter Render", passed="Run Summary: Total=7 Passed=4 Failed=0"),
    *sdl("rendertarget", "testrendertarget"),
    *sdl("yuv", "testoverlay2"),
    *sdl("sprites", "testsprite2", "--blend add --cyclecolor --iterations 100"),
    App("imgui-d3d9", IMGUI, "imgui/examples/example_win32_directx9/main.cpp", "d3d9"),
    App("imgui-d3d11", IMGUI, "imgui/examples/example_win32_directx11/main.cpp"),
    App(
        "irrlicht-quake3map",
        IRRLICHT,
        "irrlicht/examples/02.Quake3Map/main.cpp",
        "d3d9",
        data="irrlicht/media",
        folder="examples/02.Quake3Map",
        keys="b\n",  # Direct3D 9, in its menu.
        tolerance=3,
    ),
    # Its exposure comes from filtered 8-bit exponents, so a slight error shifts every pixel.
    replace(bgfx("09-hdr"), tolerance=1, mean_levels=2),
    *map(bgfx, ("03-raymarch", "38-bloom", "39-assao")),
]

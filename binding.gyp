# The build that ships, and the one from source. scripts/source/gyp.js runs it. CMakeLists.txt is for development.
{
  'includes': ['sources.json'],
  # gyp's own OS is the host's, and stays 'linux' when MinGW builds for Windows.
  'variables': {'mingw%': 0},
  'target_defaults': {
    'include_dirs': ['native', 'vulkan-include'],
    'defines': ['NDEBUG'],
    # Node's defaults, which would make this build slower than CMake's.
    'cflags!': ['-fno-omit-frame-pointer', '-fno-strict-aliasing'],
    'cflags_cc!': ['-fno-exceptions', '-fno-strict-aliasing'],
    # GCC would stop inlining once a large unit has grown by 40%, a limit that it spares a small file.
    'cflags_cc': ['-fvisibility=hidden', '-fvisibility-inlines-hidden', '--param=inline-unit-growth=400'],
    'ldflags!': ['-rdynamic'],
    'conditions': [
      ['OS=="win" or mingw==1', {
        'sources': ['<@(windows_sources)'],
        'defines': ['NOMINMAX', 'WIN32_LEAN_AND_MEAN'],
        'defines!': ['_HAS_EXCEPTIONS=0'],
        'ldflags': ['-static'],
        'msvs_settings': {'VCCLCompilerTool': {'ExceptionHandling': 1, 'AdditionalOptions': ['/bigobj']}},
      }, 'OS=="mac"', {
        'sources': ['<@(macos_sources)'],
        'xcode_settings': {
          'GCC_ENABLE_CPP_EXCEPTIONS': 'YES',
          'GCC_INLINES_ARE_PRIVATE_EXTERN': 'YES',
          'GCC_SYMBOLS_PRIVATE_EXTERN': 'YES',
          'MACOSX_DEPLOYMENT_TARGET': '11.0',
        },
      }, {
        'sources': ['<@(linux_sources)'],
        # Neither library may be unloaded: both leave exit and fork handlers, and threads, behind.
        'ldflags': ['-Wl,-z,nodelete', '-Wl,--version-script=../native/exports.map'],
        'libraries': ['-ldl'],
      }],
    ],
  },
  'targets': [
    {
      'target_name': 'gpu_tracer',
      'sources': ['<@(addon_sources)'],
      'include_dirs': ['node-addon-api'],
      # Without the last, a call that fails because its Worker is being terminated aborts the process.
      'defines': ['NAPI_VERSION=8', 'NAPI_DISABLE_CPP_EXCEPTIONS', 'NODE_API_SWALLOW_UNTHROWABLE_EXCEPTIONS'],
      'conditions': [['mingw==1', {'sources': ['node_imports.cc']}]],
    },
    {
      'target_name': 'gpu_tracer_layer',
      'sources': ['<@(layer_sources)'],
      'conditions': [['OS=="linux" and mingw==0', {'sources': ['<@(cuda_sources)']}]],
      'win_delay_load_hook': 'false',
      # Node sets the extension this late, so plain conditions would lose.
      'target_conditions': [
        ['OS=="win" or <(mingw)==1', {'product_extension': 'dll'},
         'OS=="mac"', {'product_extension': 'dylib'},
         {'product_extension': 'so'}],
      ],
    },
  ],
}

# The build that ships (`npm run build:prebuild`). CMakeLists.txt is the one for development.
{
  'includes': ['sources.json'],
  'target_defaults': {
    'include_dirs': ['native'],
    'sources': ['<@(posix_sources)'],
    'cflags_cc!': ['-fno-exceptions'],
    'cflags_cc': ['-fvisibility=hidden', '-fvisibility-inlines-hidden'],
    # Neither library may be unloaded: both leave exit and fork handlers, and threads, behind.
    'ldflags': ['-Wl,-z,nodelete'],
    'libraries': ['-ldl'],
  },
  'targets': [
    {
      'target_name': 'gpu_tracer',
      'sources': ['<@(addon_sources)'],
      'include_dirs': ["<!(node -p \"require('node-addon-api').include_dir\")"],
      'defines': ['NAPI_VERSION=8', 'NAPI_DISABLE_CPP_EXCEPTIONS'],
    },
    {
      'target_name': 'gpu_tracer_layer',
      'product_extension': 'so',
      'sources': ['<@(layer_sources)'],
      'ldflags': ['-Wl,--version-script=../native/layer/exports.map'],
    },
  ],
}

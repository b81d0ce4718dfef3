// Decides what each command of a command buffer means to the layer. native/vulkan/layer/hooks/command_table.h has the roles.

/**
 * vk.xml says which commands are actions and which synchronize, but not what kind of work an action is. The first
 * pattern that matches the name, less "vkCmd", its version and its vendor, says that.
 */
const PATTERNS = [
  // These have hooks of their own, which read their arguments.
  [/^((Begin|End)(RenderPass|Rendering)|NextSubpass|ExecuteCommands)$/, 'OwnHook'],
  [/^PipelineBarrier$/, 'Barrier'],
  [
    /^(WaitEvents|ResetQueryPool|ClearAttachments|BeginCustomResolve|(Begin|End|Control)VideoCoding)$/,
    'Housekeeping',
  ],
  // Actions that only leave a mark, and take no time to speak of.
  [/^(Set|Reset)Event$|Query(Indexed)?$|ConditionalRendering$|Marker|Checkpoint|Timestamp/, 'State'],
  [/^Draw/, 'Draw'],
  [/^Dispatch(Base|Indirect|Tile)?$/, 'Dispatch'],
  [/^TraceRays/, 'TraceRays'],
  [/^(Copy|Blit|Resolve|Fill|Clear|Decompress|Update(Buffer|Memory))/, 'Copy'],
];

/** Names that users see in place of the command's. */
const SHORTER_NAMES = {
  clearColorImage: 'clearImage',
  clearDepthStencilImage: 'clearImage',
  copyQueryPoolResults: 'copyQueryResults',
};

/** Returns `{ role, zoneName }`. An action that no pattern knows is work, and is named after its command. */
function classify({ name, tasks }, vendorSuffixes) {
  const stem = name.replace(new RegExp(`^vkCmd(.+?)\\d?(${vendorSuffixes.join('|')})?$`), '$1');
  if (tasks.every((task) => task === 'state')) return { role: 'State' };
  const role = PATTERNS.find(([pattern]) => pattern.test(stem))?.[1] ?? 'OtherWork';
  if (role === 'OtherWork' && (tasks.includes('state') || !tasks.includes('action'))) {
    throw new Error(`${name} does more than work (${tasks}). Give it a pattern in ${__filename}.`);
  }
  const zoneName = stem[0].toLowerCase() + stem.slice(1);
  return { role, zoneName: SHORTER_NAMES[zoneName] ?? zoneName };
}

module.exports = { classify };

// The words for how hard a model thinks and how fast it is served. Flags, settings and commands share them.

/** From least to most. */
export const REASONING_LEVELS = ['none', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max', 'ultra'] as const;
export type ReasoningLevel = (typeof REASONING_LEVELS)[number];

export const SERVICE_TIERS = ['normal', 'fast', 'auto', 'cold', 'ultrafast'] as const;
export type ServiceTier = (typeof SERVICE_TIERS)[number];

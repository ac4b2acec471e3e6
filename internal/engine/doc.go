// Package engine decides on requests and responses. Every stage of every way
// in goes through one function, evaluate.
//
// To follow a request, start at [Engine.Check]. To follow a response, start at
// [Engine.Respond].
//
// # Clients that read a stream in their own way
//
// Every call that a client could assemble from a response is judged, except by
// these clients:
//
//   - One that acts on an early Chat finish_reason has partial arguments, which
//     were not judged.
//   - One that ignores Anthropic's "incomplete" numbers the blocks after a
//     fallback otherwise. The vendor sends those only to clients that ask.
//   - If each Chat chunk has a new id, OpenAI's Go accumulator keeps a call
//     without its arguments, unless the program checks AddChunk.
//
// A turn that the vendor stores still holds a blocked call. A call in a turn
// that is fetched later does not show its tool's version, so a pattern such as
// bash_2025* misses it.
//
// # The tests of the promises in docs/security.md
//
//   - A tool that the pack does not declare is refused, in every API:
//     TestTheEngineFollowsTheModel, TestCorpusIsBlockedWithoutAnyOneTool.
//   - Packs mean what the manual says, by a plain model of the engine:
//     TestTheEngineFollowsTheModel, TestSequencesOfCallsFollowTheModel.
//   - Ordinary traffic passes unchanged: TestRecordedTrafficPasses,
//     TestRecordedResponsesPass.
//   - A body that a server could read in another way is refused:
//     TestAmbiguousKeys.
//   - Every call that a client could assemble from a response was judged:
//     TestEveryCallThatAClientCouldAssembleIsJudged.
//   - No byte of a blocked call leaves, even if toolgate dies:
//     TestNothingOfADeniedRecordedCallComesOut,
//     TestKillingToolgateLeaksNothingHeld.
//   - A respelled path dodges no route: TestARespelledPathDoesNotDodgeItsRoute.
//   - toolgate's own faults are denials, and nothing passes while it is down:
//     TestValidatorFailuresBlock, TestKeysThatCannotBeFetchedAllowNothing,
//     TestLimitBelowEnvoysHoldsWhenEnvoyFailsOpen,
//     TestNothingPassesWhileToolgateIsDown.
//   - A client cannot choose its identity, or forge a verdict for the upstream:
//     TestNoChangeToTheSignedTextPasses,
//     TestUpstreamGetsNoToolgateHeaderFromTheClient.
//   - A key runs at most once, across crashes and replicas:
//     TestKillsLoseNothingAndRunNothingTwice, TestEffectsOverTwoReplicas,
//     TestConcurrentHistoriesAreLinearizable.
//   - An approval admits one exact call, and the caller cannot give it:
//     TestAnApprovalAdmitsOneCall, TestAnApprovalIsForTheExactCall,
//     TestWhoMayAnswer.
//   - The history shows an approval's arguments and reason only to those who
//     may read that approval: TestTheRowsOfAnApprovalAreForThoseWhoMayReadIt,
//     TestAnEntryThatIsGoneOpensNothing.
//   - Shadow mode changes nothing: TestShadowChangesNoVerdict,
//     TestShadowSpendsNoState.
//   - Every front end gives the same verdict: TestEveryFrontEndAgrees,
//     TestEveryFrontEndDecidesAlike.
//   - An invalid pack, or one that is still being written, never replaces a
//     good one: TestReloadKeepsTheLastGoodPack,
//     TestAFileThatIsStillGrowingIsNotLoaded.
//   - Input past a limit is refused, and memory is bounded:
//     TestLimitsOnARequest, TestLimitsOnAResponse, TestLimitsOnState,
//     TestABurstOfLargeBodiesStaysWithinTheBound.
//   - No prompt, token or API key is in a log, metric, trace, recording or
//     denial: TestACanaryIsNeverRepeated.
//   - No value that redaction found is in those, a webhook or the store:
//     TestAFoundValueIsNeverRepeated.
//   - No call holds a placeholder, so none is written over a real value:
//     TestNoToolMayCarryAPlaceholder,
//     TestClaudeCodeReadsAKeyEditsAroundItCompactsAndGoesOn.
//   - A caller's text stays text in headers, the console and a learned pack:
//     TestToolNameStaysTextInHeaders, TestTheConsoleInABrowser,
//     TestTextStaysDataAndWidensNothing.
//   - Another site cannot use the console:
//     TestOtherSitesCanNeitherPostNorFrame.
package engine

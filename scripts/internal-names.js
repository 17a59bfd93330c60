/**
 * The property names that the bundle of `stretto` shortens, which saves an app about a twentieth of its bytes. Only
 * codec/, transport/, link/ and pool/ may use them, and only on their own objects. So a name must stay off this list if
 * the public API, a message on a port, or a platform object that those folders touch has it too.
 * test/project/bundle.test.js checks all but the last.
 */
export const INTERNAL_NAMES = `
  abandon accept acknowledge answer answered answering api arrived at attach attachedBytes attachment attachments
  awaitReady awaitsPort backlog begin block blockingJob borrow isBusy bytes callback callHandle callId calls cancel
  cancellations carried catchUp channel charge chars claim claims clockOffset contexts lent countIfLate
  createDecoder crowded decoder defer deliver delivered encoder end ended endError ending expect expectPeer fail failure fields
  finish finishFirst flowing follow frame free goesOn gone goneError greetAgain handle handOver afterContents arrivals canSend contents controller each isTrial onPart pairs hangUp
  hasAttachments hasByNow hasNews heard hold id inbox incoming inline isAwaited isAwake isBlocked isInUse isLeaving
  isOver isSent waitsToSkip takeFrame spinTime isWorthSpinning items keep keepResult keepsAlive kill kind known lend limit list lost mailbox mark
  makesRoute maxBytes mayGrow memory met moved onItem only open openRing optional options outbox outgoing own park peek peer peerClosed
  peerReceived peerSent Plain plain poll post postedBytes postFrame prepare preview promise pull readHandle
  receipt receive received referenced references released releaseOne replyAttachments replyWire rest restore resume
  rollback room seen send senders sent signalOf skips spare spinner startAt state status stop takeFailure taken
  target terms text transfers uint undo unfinished unpark until useRoute view visible wake wakePeer wire words
  writeHandle writeReference blockingCalls ringBytes addCall jobs stream unsettled startup shutdown
  borrowed deliveries findHome letGo abortSignal awaitPeer awaitReply endpoint findLent findWaiting isCancelled
  isForReplies readReference readWaiting runHandlerOf opened
`
  .trim()
  .split(/\s+/);

<?xml version="1.0" encoding="UTF-8" standalone="no"?>
<dataset>
<pair id="R02-1-A" label="Y">
<t1>
Article 3-2
A junior entered on the roll of apprentices may buy the tools of the trade as if of full age, but may not borrow money for them.
</t1>
<t2>
A junior on the roll of apprentices may buy the tools of the trade as if of full age.
</t2>
</pair>
<pair id="R02-1-I" label="N">
<t1>
Article 5
(1) A person aboard a vessel that sinks is taken to have died on the day of the sinking if not found within two years.
(2) If that person returns, the heirs must hand back what remains of the estate, but need not account for what they have consumed.
</t1>
<t2>
A person aboard a vessel that sinks who is not found within two years is taken to have died at the end of those two years.
</t2>
</pair>
<pair id="R02-1-U" label="N">
<t1>
Article 8
Silence is not acceptance of an offer; provided, however, that a merchant who has dealt with the offeror three times in the past year is bound unless the merchant objects within five days.
</t1>
<t2>
A shop posted an offer to A, who is not in trade and has never heard of the shop. If A says nothing for five days, a contract is made.
</t2>
</pair>
<pair id="R02-2-A" label="Y">
<t1>
Article 9
The following dealings are void unless made by a deed signed before two witnesses:
(i) a sale of land;
(ii) a guarantee of another person's debt; and
(iii) a lease for longer than seven years.
Article 10
A person who gains by a deed, or the spouse of that person, does not count as a witness under the preceding Article.
</t1>
<t2>
A sale of land is void if one of the only two witnesses to the deed is a person who gains by it.
</t2>
</pair>
<pair id="R02-2-I" label="N">
<t1>
Article 11
(1) A party led into a contract by the deceit of the other party may cancel it within one year of discovering the truth.
(2) Praise of goods in general terms is not deceit.
Article 12
Cancellation for deceit does not affect a later buyer who paid value without knowing of the deceit.
</t1>
<t2>
A, tricked by B into selling a boat, cancels the contract for deceit. A may take the boat from C, who had bought it from B for value in ignorance of the trick.
</t2>
</pair>
<pair id="R02-2-U" label="Y">
<t1>
Article 17
A mandate ends on any of the following events:
(i) the bankruptcy of the agent;
(ii) the agent's learning of the death of the principal; or
(iii) the passing of three years from its grant.
</t1>
<t2>
An agent's authority comes to an end when the agent goes bankrupt.
</t2>
</pair>
<pair id="R02-3-A" label="N">
<t1>
Article 18
A claim for money lapses four years after it falls due; provided, however, that a claim for wages lapses after eight years.
</t1>
<t2>
A cook can no longer sue for a salary that should have been paid five years ago.
</t2>
</pair>
<pair id="R02-3-I" label="N">
<t1>
Article 25
(1) A finder of lost goods must report them to the parish clerk within ten days.
(2) A finder who has so reported becomes the owner if nobody claims the goods within one year, and is due a reward of one tenth of their value if the owner claims them.
Article 26
Driftwood belongs to whoever first carries it above the tide line. The preceding Article applies mutatis mutandis to cargo washed ashore.
</t1>
<t2>
A person who carries cargo washed ashore above the tide line becomes its owner at once, with no need to report it.
</t2>
</pair>
<pair id="R02-3-U" label="Y">
<t1>
Article 28
A person who buys goods in daylight at a chartered market becomes their owner even if the seller was not; provided, however, that the former owner of stolen livestock may reclaim it within sixty days.
</t1>
<t2>
A's cow was stolen and sold to B in daylight at a chartered market. A may reclaim the cow a week after the theft.
</t2>
</pair>
<pair id="R02-4-A" label="Y">
<t1>
Article 31
(1) A person who openly occupies the land of another for fifteen years without permission becomes its owner.
(2) The preceding paragraph does not apply to the foreshore or to common pasture.
</t1>
<t2>
A has farmed B's private field in plain view for twenty years and never had leave to do so. The field is now A's.
</t2>
</pair>
<pair id="R02-4-I" label="N">
<t1>
Article 34
(1) The owner of land with no access to a public road may cross neighbouring land by the least harmful route, on paying a yearly fee.
(2) No such right arises if the land can be reached by a navigable canal.
</t1>
<t2>
The owner of land with no access to a public road may cross neighbouring land by any route and without paying a fee.
</t2>
</pair>
<pair id="R02-4-U" label="Y">
<t1>
Article 37
A co-owner must offer a share to the other co-owners before selling it to a stranger; provided, however, that this does not apply to a sale to the co-owner's own child.
</t1>
<t2>
A co-owner who wishes to sell a share to a stranger must first offer it to the other co-owners.
</t2>
</pair>
<pair id="R02-5-A" label="N">
<t1>
Article 40
If the debt is forty days overdue, the creditor may sell the pawned thing, by public auction only, and must pay any surplus to the debtor.
</t1>
<t2>
A creditor who sells the pawned thing by public auction may keep the surplus.
</t2>
</pair>
<pair id="R02-5-I" label="N">
<t1>
Article 41
(1) Charges on land rank in the order of their entry in the land book.
(2) A charge covers buildings erected later, but does not cover harvested crops.
</t1>
<t2>
A creditor with a mortgage over a farm also has security in the wheat that has been reaped there.
</t2>
</pair>
<pair id="R02-5-U" label="Y">
<t1>
Article 42
A debtor who pays late owes interest at six percent a year from the due date. Interest does not itself bear interest, whatever the parties agree.
</t1>
<t2>
A debtor who pays late owes interest at six percent a year, counted from the due date.
</t2>
</pair>
<pair id="R02-6-A" label="Y">
<t1>
Article 45
(1) A guarantor need not pay until the creditor has sued the debtor and failed to collect.
(2) A guarantor is released if the creditor gives the debtor more time without the guarantor's consent.
</t1>
<t2>
C stood surety for B's loan from A. A allowed B another year to pay without asking C. C is no longer liable.
</t2>
</pair>
<pair id="R02-6-I" label="Y">
<t1>
Article 47
(1) A buyer who finds a hidden defect may return the goods or reduce the price, by notice to the seller within sixty days of delivery.
(2) The time limit does not protect a seller who knew of the defect.
Article 48
The preceding Article does not apply to goods sold at public auction.
</t1>
<t2>
A buyer may in general reduce the price for a hidden defect by notice within sixty days of delivery, but not if the goods were sold at public auction.
</t2>
</pair>
<pair id="R02-6-U" label="N">
<t1>
Article 51
A tenant may sublet one room without consent, but the landlord may end the lease if the whole dwelling is sublet without consent.
</t1>
<t2>
The landlord may end the lease if the tenant sublets one room without consent.
</t2>
</pair>
<pair id="R02-7-A" label="Y">
<t1>
Article 52
Even if the lease has ended, no tenant may be evicted from a dwelling in December, January or February; provided, however, that this does not apply to a tenant who endangers the neighbours.
</t1>
<t2>
A tenant who endangers the neighbours may be evicted in February after the lease has ended.
</t2>
</pair>
<pair id="R02-7-I" label="Y">
<t1>
Article 53
A person who lends a thing free of charge may call it back at any time. The borrower is liable even for accidental loss if the borrower passed the thing on to someone else.
</t1>
<t2>
A let B use a ladder for nothing, and B passed it on to C, in whose yard lightning destroyed it. B must pay A for the ladder.
</t2>
</pair>
<pair id="R02-7-U" label="N">
<t1>
Article 54
An innkeeper is liable for the theft of a guest's luggage, whatever a posted sign may say; provided, however, that the innkeeper is liable for money and jewels only if they were placed in the safe.
</t1>
<t2>
A hotel need not pay the owner of stolen bags if it has put up a notice that it takes no responsibility.
</t2>
</pair>
<pair id="R02-8-A" label="N">
<t1>
Article 56
A person who carelessly harms another must pay compensation. The compensation is halved if the victim was also careless.
Article 57
The keeper of an animal is liable for the harm it does even without carelessness, unless the victim provoked the animal or was trespassing.
</t1>
<t2>
The keeper of an animal, like any other person who harms another, is liable only if careless.
</t2>
</pair>
</dataset>
